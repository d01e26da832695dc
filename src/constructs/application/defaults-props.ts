import { ArgoDeletionPolicy, ArgoSubscription, SPEC_OPTIONS } from './spec-options';
import { ArgoDestination, ArgoIgnoreDifference } from '../../model/fields/application';
import { IArgoProject } from '../../model/fields/project-reference';
import { ArgoSyncPolicy } from '../../model/fields/sync-policy';
import { Fields, textMap } from '../../util/shape';

/** Props for `ArgoDefaults`. */
export interface ArgoDefaultsProps {
  /**
   * The project. An `ArgoAppOfApps` does not take it.
   *
   * @default - none
   */
  readonly project?: IArgoProject;

  /**
   * Where to deploy. A nearer `name` or `server` replaces both. An `ArgoAppOfApps` does not take it.
   *
   * @default - none
   */
  readonly destination?: ArgoDestination;

  /**
   * When and how to sync.
   *
   * @default - none
   */
  readonly syncPolicy?: ArgoSyncPolicy;

  /**
   * What deleting an Application does to its objects. An `ArgoAppOfApps` does not take it.
   *
   * @default - none
   */
  readonly deletionPolicy?: ArgoDeletionPolicy;

  /**
   * Labels of each Application.
   *
   * @default - none
   */
  readonly labels?: { [key: string]: string };

  /**
   * Annotations of each Application.
   *
   * @default - none
   */
  readonly annotations?: { [key: string]: string };

  /**
   * Who is told of what.
   *
   * @default - none
   */
  readonly subscriptions?: ArgoSubscription[];

  /**
   * Fields that may differ from git.
   *
   * @default - none
   */
  readonly ignoreDifferences?: ArgoIgnoreDifference[];

  /**
   * How many past syncs each Application keeps.
   *
   * @default - none
   */
  readonly revisionHistoryLimit?: number;
}

export const DEFAULTS_PROPS: Fields<ArgoDefaultsProps> = {
  project: SPEC_OPTIONS.project,
  destination: SPEC_OPTIONS.destination,
  syncPolicy: SPEC_OPTIONS.syncPolicy,
  deletionPolicy: SPEC_OPTIONS.deletionPolicy,
  labels: textMap,
  annotations: textMap,
  subscriptions: SPEC_OPTIONS.subscriptions,
  ignoreDifferences: SPEC_OPTIONS.ignoreDifferences,
  revisionHistoryLimit: SPEC_OPTIONS.revisionHistoryLimit,
};
