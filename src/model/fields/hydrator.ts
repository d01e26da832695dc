import { SOURCE_SPEC, SourceSpec, TOOL_SETTINGS } from './source';
import { Fields, named, required, since, Spelled, struct, text } from '../../util/shape';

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

export interface HydratorSpec {
  drySource: SourceSpec;
  syncSource: Spelled<ArgoSyncSource, { url: 'repoURL' }>;
  hydrateTo?: ArgoHydrateTo;
}

export const SYNC_SOURCE = struct<ArgoSyncSource>({
  targetBranch: required(text),
  path: required(text),
  url: named('repoURL', since('3.5', text)),
});

const DRY_TOOL_SETTINGS = Object.entries(TOOL_SETTINGS).map(([tool, settings]) => [tool, since('3.3', settings)]);
const DRY_SOURCE = struct({ ...SOURCE_SPEC.fields, ...Object.fromEntries(DRY_TOOL_SETTINGS) });

export const HYDRATOR_FIELDS: Fields<HydratorSpec> = {
  drySource: required(DRY_SOURCE),
  syncSource: required(SYNC_SOURCE),
  hydrateTo: struct<ArgoHydrateTo>({ targetBranch: required(text) }),
};
