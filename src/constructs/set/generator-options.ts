import { ArgoTemplateOverride } from './template';
import {
  ArgoLabelSelector,
  ClusterDecisionSettings,
  ClusterSettings,
  GitGeneratorSettings,
  ListSettings,
  PluginGeneratorSettings,
  PollingSettings,
} from '../../model/fields/generators';
import { PullRequestSettings } from '../../model/fields/pull-request-generator';
import { ScmProviderSettings } from '../../model/fields/scm-provider-generator';

/** What every generator takes. */
export interface ArgoGeneratorOptions {
  /**
   * Keep only the results whose parameters match. Argo CD's field is the `selector` beside the generator.
   *
   * @default - keep all
   */
  readonly postSelector?: ArgoLabelSelector;

  /**
   * What differs from the set's template. Argo CD ignores it inside a matrix or a merge.
   *
   * @default - nothing
   */
  readonly template?: ArgoTemplateOverride;
}

/** What a generator that asks something else takes. */
export interface ArgoPollingOptions extends ArgoGeneratorOptions, PollingSettings {}

/** Props for `ArgoGenerator.list`. */
export interface ArgoListGeneratorProps extends ArgoGeneratorOptions, ListSettings {}

/** Props for `ArgoGenerator.clusters`. */
export interface ArgoClusterGeneratorProps extends ArgoGeneratorOptions, ClusterSettings {}

/** Props for `ArgoGenerator.git`. Give `directories` or `files`. */
export interface ArgoGitGeneratorProps extends ArgoPollingOptions, GitGeneratorSettings {}

/** Props for `ArgoGenerator.scmProvider`. Give one provider. */
export interface ArgoScmProviderGeneratorProps extends ArgoPollingOptions, ScmProviderSettings {}

/** Props for `ArgoGenerator.pullRequest`. Give one provider. */
export interface ArgoPullRequestGeneratorProps extends ArgoPollingOptions, PullRequestSettings {}

/** Props for `ArgoGenerator.clusterDecisionResource`. Give `name` or `labelSelector`. */
export interface ArgoClusterDecisionGeneratorProps extends ArgoPollingOptions, ClusterDecisionSettings {}

/** Props for `ArgoGenerator.plugin`. */
export interface ArgoPluginGeneratorProps extends ArgoPollingOptions, PluginGeneratorSettings {}
