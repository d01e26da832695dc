import { DIRECTORY, DirectorySpec } from './directory';
import { ArgoGitSourceProps, GIT_SOURCE } from './git';
import { HELM, HelmSpec } from './helm';
import { KUSTOMIZE, KustomizeSpec } from './kustomize';
import { PLUGIN, PluginSpec } from './plugin';
import { keepZero, Spelled, struct, text } from '../../util/shape';

export interface SourceSpec extends Spelled<ArgoGitSourceProps, { url: 'repoURL'; revision: 'targetRevision' }> {
  chart?: string;
  helm?: HelmSpec;
  directory?: DirectorySpec;
  kustomize?: KustomizeSpec;
  plugin?: PluginSpec;
}

/** By the tool that renders a source, its settings. Even empty settings choose a plugin. */
export const TOOL_SETTINGS = { helm: HELM, kustomize: KUSTOMIZE, directory: DIRECTORY, plugin: keepZero(PLUGIN) };

export const SOURCE_SPEC = struct({ ...GIT_SOURCE.fields, chart: text, ...TOOL_SETTINGS });
