import {
  expecting,
  flag,
  integer,
  keepZero,
  oneOf,
  Shape,
  since,
  Spelled,
  struct,
  text,
  textMap,
  texts,
} from '../../util/shape';

/** Syncs without being asked. */
export interface ArgoAutomatedSync {
  /**
   * Delete objects that the source no longer has.
   *
   * @default false
   */
  readonly prune?: boolean;

  /**
   * Undo changes that were made in the cluster.
   *
   * @default false
   */
  readonly selfHeal?: boolean;

  /**
   * Prune even when the source has no objects left.
   *
   * @default false
   */
  readonly allowEmpty?: boolean;

  /**
   * False pauses automated sync and keeps its settings. Needs Argo CD 3.1.
   *
   * @default true
   */
  readonly enabled?: boolean;
}

/** The waits between tries. */
export interface ArgoBackoff {
  /**
   * The first wait, such as `5s` or `2m`.
   *
   * @default "5s"
   */
  readonly duration?: string;

  /**
   * What each wait is multiplied by.
   *
   * @default 2
   */
  readonly factor?: number;

  /**
   * The longest wait.
   *
   * @default "3m"
   */
  readonly maxDuration?: string;
}

/** What happens after a failed sync. */
export interface ArgoRetry {
  /**
   * How often to try again. Below zero means for ever.
   *
   * @default 0
   */
  readonly limit?: number;

  /**
   * The waits between tries.
   *
   * @default - 5 seconds, doubling up to 3 minutes
   */
  readonly backoff?: ArgoBackoff;

  /**
   * Try again with the newest revision. Needs Argo CD 3.2.
   *
   * @default false
   */
  readonly refresh?: boolean;
}

/** Metadata for the namespace that `createNamespace` makes. */
export interface ArgoNamespaceMetadata {
  /**
   * Labels.
   *
   * @default - none
   */
  readonly labels?: { [key: string]: string };

  /**
   * Annotations.
   *
   * @default - none
   */
  readonly annotations?: { [key: string]: string };
}

/** What happens to the dependents of a pruned object. */
export enum ArgoPropagationPolicy {
  /** They are deleted first. */
  FOREGROUND = 'foreground',
  /** They are deleted afterwards. */
  BACKGROUND = 'background',
  /** They stay. */
  ORPHAN = 'orphan',
}

/** Protection for an Application's objects. */
export enum ArgoProtection {
  /** They are never removed. */
  KEEP = 'false',
  /** They are removed once someone confirms it. */
  CONFIRM = 'confirm',
}

/** When and how Argo CD syncs. */
export interface ArgoSyncPolicy {
  /**
   * Sync without being asked. `{}` is enough.
   *
   * @default - someone starts each sync
   */
  readonly automated?: ArgoAutomatedSync;

  /**
   * What happens after a failed sync.
   *
   * @default - five more tries for an automated sync, none for a manual one
   */
  readonly retry?: ArgoRetry;

  /**
   * Create the destination namespace.
   *
   * @default false
   */
  readonly createNamespace?: boolean;

  /**
   * Metadata for the namespace that `createNamespace` makes.
   *
   * @default - none
   */
  readonly managedNamespaceMetadata?: ArgoNamespaceMetadata;

  /**
   * Apply server-side.
   *
   * @default false
   */
  readonly serverSideApply?: boolean;

  /**
   * Apply only the objects that are out of sync.
   *
   * @default false
   */
  readonly applyOutOfSyncOnly?: boolean;

  /**
   * Prune after everything else is healthy.
   *
   * @default false
   */
  readonly pruneLast?: boolean;

  /**
   * What happens to the dependents of a pruned object.
   *
   * @default ArgoPropagationPolicy.FOREGROUND
   */
  readonly prunePropagationPolicy?: ArgoPropagationPolicy;

  /**
   * Protect objects that the source no longer has. Needs Argo CD 3.4.
   *
   * @default - none
   */
  readonly pruneProtection?: ArgoProtection;

  /**
   * Protect objects when the Application is deleted. Needs Argo CD 3.4.
   *
   * @default - none
   */
  readonly deleteProtection?: ArgoProtection;

  /**
   * Replace objects, where Argo CD would apply them.
   *
   * @default false
   */
  readonly replace?: boolean;

  /**
   * Have manifests validated.
   *
   * @default true
   */
  readonly validate?: boolean;

  /**
   * Skip the dry run for kinds that the cluster lacks. Needs Argo CD 3.1.
   *
   * @default false
   */
  readonly skipDryRunOnMissingResource?: boolean;

  /**
   * Fail if another Application has one of the objects.
   *
   * @default false
   */
  readonly failOnSharedResource?: boolean;

  /**
   * Leave the fields of `ignoreDifferences` alone in a sync too.
   *
   * @default false
   */
  readonly respectIgnoreDifferences?: boolean;

  /**
   * Take over the fields of client-side apply when applying server-side. Needs Argo CD 3.1.
   *
   * @default true
   */
  readonly clientSideApplyMigration?: boolean;

  /**
   * More options, in Argo CD's spelling: `Name=value`.
   *
   * @default - none
   */
  readonly syncOptions?: string[];
}

export type SyncPolicySpec = Spelled<
  Pick<ArgoSyncPolicy, 'automated' | 'retry' | 'managedNamespaceMetadata' | 'syncOptions'>
>;

/** A prop that is written into `syncOptions`, as `Name=value`. */
export interface SyncOption {
  readonly name: string;
  /** The values that do something. Any other true or false spells out the default. */
  readonly values: readonly (string | boolean)[];
  readonly shape: Shape;
  readonly since?: string;
}

function offByDefault(name: string): SyncOption {
  return { name, values: [true], shape: flag };
}

function onByDefault(name: string): SyncOption {
  return { name, values: [false], shape: keepZero(flag) };
}

function choice(name: string, enumName: string, members: Record<string, string>): SyncOption {
  return { name, values: Object.values(members), shape: oneOf(enumName, members) };
}

/** In the order in which they are written. */
export const SYNC_OPTIONS: Record<Exclude<keyof ArgoSyncPolicy, keyof SyncPolicySpec>, SyncOption> = {
  createNamespace: offByDefault('CreateNamespace'),
  serverSideApply: offByDefault('ServerSideApply'),
  applyOutOfSyncOnly: offByDefault('ApplyOutOfSyncOnly'),
  prunePropagationPolicy: choice('PrunePropagationPolicy', 'ArgoPropagationPolicy', ArgoPropagationPolicy),
  pruneLast: offByDefault('PruneLast'),
  pruneProtection: { ...choice('Prune', 'ArgoProtection', ArgoProtection), since: '3.4' },
  deleteProtection: { ...choice('Delete', 'ArgoProtection', ArgoProtection), since: '3.4' },
  replace: offByDefault('Replace'),
  validate: onByDefault('Validate'),
  skipDryRunOnMissingResource: { ...offByDefault('SkipDryRunOnMissingResource'), since: '3.1' },
  failOnSharedResource: offByDefault('FailOnSharedResource'),
  respectIgnoreDifferences: offByDefault('RespectIgnoreDifferences'),
  clientSideApplyMigration: { ...onByDefault('ClientSideApplyMigration'), since: '3.1' },
};

const AUTOMATED = struct<ArgoAutomatedSync>({
  prune: flag,
  selfHeal: flag,
  allowEmpty: flag,
  enabled: since('3.1', keepZero(flag)),
});

const RETRY = struct<ArgoRetry>({
  limit: integer,
  backoff: struct<ArgoBackoff>({ duration: text, factor: keepZero(integer), maxDuration: text }),
  refresh: since('3.2', flag),
});

export const SYNC_POLICY_SPEC = struct<SyncPolicySpec>({
  automated: expecting('a map, such as {}, { prune: true } or { enabled: false }', keepZero(AUTOMATED)),
  retry: keepZero(RETRY),
  managedNamespaceMetadata: keepZero(struct<ArgoNamespaceMetadata>({ labels: textMap, annotations: textMap })),
  syncOptions: texts,
});

const OPTION_SHAPES = Object.entries(SYNC_OPTIONS).map(([prop, { shape }]) => [prop, shape]);

export const SYNC_POLICY = struct(
  { ...SYNC_POLICY_SPEC.fields, ...Object.fromEntries(OPTION_SHAPES) },
  { prune: 'automated.prune', selfHeal: 'automated.selfHeal' },
);
