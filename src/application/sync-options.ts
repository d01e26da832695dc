import { ArgoPropagationPolicy, ArgoProtection, ArgoSyncPolicy } from './sync-policy';
import { ArgoCheck } from '../core/check';
import { refuseTooNew } from '../core/field-versions';
import { ArgoInstance } from '../core/instance';
import { Report } from '../core/report';
import { Resolution } from '../core/resolution';
import { quote } from '../util/errors';
import { KeyPath } from '../util/json';
import { nearest } from '../util/suggest';

interface SyncOption {
  readonly name: string;
  readonly prop: keyof ArgoSyncPolicy;
  /** The values that do something. Any other true or false spells out the default. */
  readonly values: readonly (string | boolean)[];
  readonly since?: string;
}

/** In the order in which they are written. */
const SYNC_OPTIONS: readonly SyncOption[] = [
  { name: 'CreateNamespace', prop: 'createNamespace', values: [true] },
  { name: 'ServerSideApply', prop: 'serverSideApply', values: [true] },
  { name: 'ApplyOutOfSyncOnly', prop: 'applyOutOfSyncOnly', values: [true] },
  { name: 'PrunePropagationPolicy', prop: 'prunePropagationPolicy', values: Object.values(ArgoPropagationPolicy) },
  { name: 'PruneLast', prop: 'pruneLast', values: [true] },
  { name: 'Prune', prop: 'pruneProtection', values: Object.values(ArgoProtection), since: '3.4' },
  { name: 'Delete', prop: 'deleteProtection', values: Object.values(ArgoProtection), since: '3.4' },
  { name: 'Replace', prop: 'replace', values: [true] },
  { name: 'Validate', prop: 'validate', values: [false] },
  { name: 'SkipDryRunOnMissingResource', prop: 'skipDryRunOnMissingResource', values: [true], since: '3.1' },
  { name: 'FailOnSharedResource', prop: 'failOnSharedResource', values: [true] },
  { name: 'RespectIgnoreDifferences', prop: 'respectIgnoreDifferences', values: [true] },
  { name: 'ClientSideApplyMigration', prop: 'clientSideApplyMigration', values: [false], since: '3.1' },
];

const ALWAYS_KNOWN = new Set(
  SYNC_OPTIONS.flatMap(({ name, values, since }) => (since ? [] : values.map((value) => `${name}=${value}`))),
);

/** Real options, which Argo CD reads somewhere else. */
const MISPLACED = new Map([
  ['Force', 'the annotation argocd.argoproj.io/sync-options of an object'],
  ['ServerSideDiff', 'the annotation argocd.argoproj.io/compare-options'],
]);

export function writeSyncOptions(policy: ArgoSyncPolicy, resolution: Resolution, at: KeyPath): string[] {
  const written: string[] = [];
  for (const option of SYNC_OPTIONS) {
    if (policy[option.prop] === undefined) continue;
    const value = resolution.one(policy[option.prop], at) as string | boolean;
    if (option.values.includes(value)) written.push(`${option.name}=${value}`);
  }
  return policy.syncOptions ? [...new Set([...written, ...policy.syncOptions])] : written;
}

/** Whether this spells out what Argo CD does anyway, such as `CreateNamespace=false`. */
export function isDefaultSyncOption(option: string): boolean {
  return SYNC_OPTIONS.some(({ name, values }) =>
    ['true', 'false'].some((value) => option === `${name}=${value}` && !values.map(String).includes(value)),
  );
}

/** The props that write these options. */
export function readSyncOptions(options: readonly string[]): ArgoSyncPolicy {
  const policy: Record<string, unknown> = {};
  const others = [...new Set(options)].filter((option) => {
    const known = SYNC_OPTIONS.find(({ name }) => option.startsWith(`${name}=`));
    const value = known?.values.find((each) => option === `${known.name}=${each}`);
    if (value === undefined || known!.prop in policy) return !isDefaultSyncOption(option);
    policy[known!.prop] = value;
    return false;
  });
  return { ...policy, syncOptions: others };
}

/** Argo CD ignores an option that it does not know, so a slip would pass in silence. */
export function checkSyncOption(option: string, at: KeyPath, instance: ArgoInstance, report: Report): void {
  if (ALWAYS_KNOWN.has(option)) return;
  const [, name, value] = /^([^=]*)=?([^]*)$/.exec(option)!;
  const known = SYNC_OPTIONS.find((candidate) => candidate.name === name);
  if (known?.values.some((allowed) => String(allowed) === value)) {
    if (known.since) refuseTooNew(`the sync option ${option}`, known.since, at, instance, report);
  } else if (MISPLACED.has(name)) {
    report.warn(
      ArgoCheck.SYNC_OPTION,
      `the sync option ${quote(option)} does nothing here; Argo CD reads it from ${MISPLACED.get(name)}`,
      at,
    );
  } else if (!known || !['true', 'false'].includes(value)) {
    const all = SYNC_OPTIONS.flatMap((candidate) => candidate.values.map((allowed) => `${candidate.name}=${allowed}`));
    const meant = nearest(option, all);
    report.error(
      ArgoCheck.SYNC_OPTION,
      `Argo CD would ignore the sync option ${quote(option)}; ${meant ? `did you mean "${meant}"?` : `it knows ${all.join(', ')}`}`,
      at,
    );
  }
}
