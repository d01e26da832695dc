/** How defaults merge with each other, and with an Application's own props. */
import { isDeepStrictEqual } from 'util';
import { IConstruct } from 'constructs';
import { DEFAULTS_PROPS, ArgoDefaultsProps } from './defaults-props';
import { ArgoDestination } from '../../model/fields/application';
import { ArgoSyncPolicy, SYNC_OPTIONS } from '../../model/fields/sync-policy';
import { syncOptionName, SyncOptionProp } from '../../model/sync-options';
import { kept } from '../../synth/cache';
import { ScopedList } from '../../synth/scoped';
import { unique } from '../../util/collections';
import { Shape, struct } from '../../util/shape';

export const DEFAULTS = new ScopedList<ArgoDefaultsProps>('defaults');

const SHAPE = struct(DEFAULTS_PROPS);

/** The defaults of a construct and all its scopes, merged. Nothing, if there are none. */
export function defaultsOf(construct: IConstruct | undefined): ArgoDefaultsProps | undefined {
  if (!construct) return undefined;
  return DEFAULTS.on(construct) ? mergedAt(construct) : defaultsOf(construct.node.scope);
}

const mergedAt = kept('defaults', (scope: IConstruct): ArgoDefaultsProps => {
  const inherited = defaultsOf(scope.node.scope) ?? {};
  return DEFAULTS.on(scope)!.reduce((base, nearer) => withDefaults(nearer, base), inherited);
});

/** Some props, with what they lack from the defaults. */
export function withDefaults<T extends ArgoDefaultsProps>(own: T, defaults: ArgoDefaultsProps | undefined): T {
  if (!defaults) return own;
  const destination = own.destination ? withoutCluster(defaults.destination, own.destination) : defaults.destination;
  const syncPolicy = own.syncPolicy ? withoutOptions(defaults.syncPolicy, own.syncPolicy) : defaults.syncPolicy;
  return merge({ ...defaults, destination, syncPolicy }, own, SHAPE) as T;
}

function merge(base: unknown, nearer: unknown, shape: Shape): unknown {
  if (base === undefined || nearer === undefined) return nearer ?? base;
  if (shape.type === 'list') return addUp(base as unknown[], nearer as unknown[]);
  if (shape.type === 'map') return { ...(base as object), ...(nearer as object) };
  if (shape.type !== 'struct') return nearer;

  const merged: Record<string, unknown> = { ...(nearer as object) };
  for (const [prop, inherited] of Object.entries(base as object)) {
    if (inherited !== undefined) merged[prop] = merge(inherited, merged[prop], shape.fields![prop]);
  }
  return merged;
}

function addUp(base: readonly unknown[], nearer: readonly unknown[]): unknown[] {
  const isRepeated = (item: unknown): boolean => nearer.some((other) => isDeepStrictEqual(item, other));
  return [...base.filter((item) => !isRepeated(item)), ...nearer];
}

/** Argo CD refuses a destination with both a name and a server, so they are one choice. */
function withoutCluster(base: ArgoDestination | undefined, nearer: ArgoDestination): ArgoDestination | undefined {
  return nearer.name || nearer.server ? { namespace: base?.namespace } : base;
}

/** A sync option can be given as a prop or as text. Either way, the nearer one replaces the other. */
function withoutOptions(base: ArgoSyncPolicy | undefined, nearer: ArgoSyncPolicy): ArgoSyncPolicy | undefined {
  if (!base) return undefined;
  const optionProps = Object.keys(SYNC_OPTIONS) as SyncOptionProp[];
  const asProps = optionProps.filter((prop) => nearer[prop] !== undefined).map((prop) => SYNC_OPTIONS[prop].name);
  const asText = (nearer.syncOptions ?? []).map(nameOf);
  const replaced = unique([...asProps, ...asText]);

  const remaining = { ...base, syncOptions: base.syncOptions?.filter((option) => !replaced.includes(nameOf(option))) };
  for (const prop of optionProps.filter((each) => replaced.includes(SYNC_OPTIONS[each].name))) delete remaining[prop];
  return remaining;
}

/** An option may be a `Lazy`, which has no name yet. */
function nameOf(option: string): string {
  return typeof option === 'string' ? syncOptionName(option) : option;
}
