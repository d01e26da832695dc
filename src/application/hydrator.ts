import { ArgoSource, SOURCE } from './source';
import { named, required, struct, text } from '../util/shape';

/** Where rendered manifests are synced from. */
export interface ArgoSyncSource {
  /** The branch. */
  readonly targetBranch: string;

  /** The folder, which may not be the root. */
  readonly path: string;

  /**
   * The repository. Needs Argo CD 3.5.
   *
   * @default - the dry source's
   */
  readonly url?: string;
}

/** Where rendered manifests are pushed to. */
export interface ArgoHydrateTo {
  /** The branch. */
  readonly targetBranch: string;
}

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

export const HYDRATOR = struct<ArgoSourceHydrator>({
  drySource: required(SOURCE),
  syncSource: required(
    struct<ArgoSyncSource>({ targetBranch: required(text), path: required(text), url: named('repoURL', text) }),
  ),
  hydrateTo: struct<ArgoHydrateTo>({ targetBranch: required(text) }),
});
