import { ArgoSource, SOURCE } from './source';
import { ArgoHydrateTo, ArgoSyncSource, HYDRATOR_FIELDS } from '../../model/fields/hydrator';
import { required, struct } from '../../util/shape';

/** Has Argo CD commit rendered manifests to git, and sync from there. Needs Argo CD 2.14. */
export interface ArgoSourceHydrator {
  /** What is rendered: a folder of a git repository. Settings for its tool need Argo CD 3.3. */
  readonly drySource: ArgoSource;

  /** Where rendered manifests are synced from. */
  readonly syncSource: ArgoSyncSource;

  /**
   * Where they are pushed to, for something else to move on.
   *
   * @default - the sync source
   */
  readonly hydrateTo?: ArgoHydrateTo;
}

export const HYDRATOR = struct<ArgoSourceHydrator>({ ...HYDRATOR_FIELDS, drySource: required(SOURCE) });
