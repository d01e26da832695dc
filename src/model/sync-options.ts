/** The strings of `syncOptions`, and the props that stand for them. */
import { SYNC_OPTIONS } from './fields/sync-policy';

export type SyncOptionProp = keyof typeof SYNC_OPTIONS;

/** One `Name=value` that does something. */
export interface KnownSyncOption {
  readonly prop: SyncOptionProp;
  readonly value: string | boolean;
  readonly since?: string;
}

/** By their text, in the order in which they are written. */
export const KNOWN_SYNC_OPTIONS: ReadonlyMap<string, KnownSyncOption> = new Map(
  Object.entries(SYNC_OPTIONS).flatMap(([prop, { name, values, since }]) =>
    values.map((value) => [`${name}=${value}`, { prop: prop as SyncOptionProp, value, since }] as const),
  ),
);

export function syncOptionName(option: string): string {
  return option.split('=', 1)[0];
}

/** Whether this spells out what Argo CD does anyway, such as `CreateNamespace=false`. */
export function isDefaultSyncOption(option: string): boolean {
  if (KNOWN_SYNC_OPTIONS.has(option)) return false;
  return Object.values(SYNC_OPTIONS).some(({ name }) => option === `${name}=true` || option === `${name}=false`);
}
