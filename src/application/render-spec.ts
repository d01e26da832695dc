import { metadataOf, VERSION_KEY } from './annotations';
import { ArgoSourceHydrator, HYDRATOR } from './hydrator';
import { TemplateDialect } from './layers';
import { renderSources } from './render-sources';
import { ArgoSource } from './source';
import { APPLICATION_SPEC, ApplicationSpec, HydratorSpec, IN_CLUSTER, SyncPolicySpec } from './spec';
import { ArgoApplicationSpecOptions, DESTINATION, IGNORE_DIFFERENCES } from './spec-options';
import { writeSyncOptions } from './sync-options';
import { ArgoSyncPolicy } from './sync-policy';
import { RenderContext, Rendered } from '../core/resource';
import { DataError, describe } from '../util/errors';
import { KeyPath } from '../util/json';
import { toSpec } from '../util/shape';

export interface SpecInput extends ArgoApplicationSpecOptions {
  readonly sources?: readonly ArgoSource[];
  readonly sourceHydrator?: ArgoSourceHydrator;
}

export interface SpecContext extends RenderContext {
  /** Where the spec goes in the manifest. */
  readonly at: KeyPath;
  /** Present in an ApplicationSet's template. */
  readonly dialect?: TemplateDialect;
}

/** Turns checked props into an Application's spec and the metadata that goes with it. */
export function renderSpec(input: SpecInput, context: SpecContext): Rendered<ApplicationSpec> {
  const { at, resolution } = context;
  const appVersion = resolution.one(input.appVersion, ['metadata', 'annotations', VERSION_KEY]) ?? undefined;
  if (
    appVersion !== undefined &&
    (typeof appVersion !== 'string' || appVersion === '' || appVersion.trim() !== appVersion)
  ) {
    throw new DataError(
      ['appVersion'],
      `is ${describe(appVersion)}, but must be a version, with no space or line break around it; leave it out if there is none`,
    );
  }
  const { destination = {}, syncPolicy, info = [] } = input;
  const spec: ApplicationSpec = {
    project: input.project?.name ?? 'default',
    destination: toSpec(
      destination.name || destination.server ? destination : { server: IN_CLUSTER, namespace: destination.namespace },
      DESTINATION,
    ),
  };
  if (syncPolicy) spec.syncPolicy = renderSyncPolicy(syncPolicy, context);
  if (input.ignoreDifferences?.length) spec.ignoreDifferences = toSpec(input.ignoreDifferences, IGNORE_DIFFERENCES);
  if (appVersion !== undefined || info.length > 0) {
    spec.info = appVersion === undefined ? info : [{ name: 'Version', value: appVersion }, ...info];
  }
  if (input.revisionHistoryLimit !== undefined) spec.revisionHistoryLimit = input.revisionHistoryLimit;
  if (input.sourceHydrator) spec.sourceHydrator = renderHydrator(input.sourceHydrator, appVersion, context);
  if (input.sources?.length) {
    const isList = (count: number): boolean => count > 1 || input.alwaysListSources === true;
    const sources = renderSources(input.sources, appVersion, context, (i, count) =>
      isList(count) ? [...at, 'sources', i] : [...at, 'source'],
    );
    if (!context.instance._isBefore('2.14')) sources[0].name ??= appVersion;
    if (isList(sources.length)) spec.sources = sources;
    else spec.source = sources[0];
  }
  return Object.assign(metadataOf(input, appVersion, resolution, context.dialect !== undefined), { spec });
}

function renderSyncPolicy(policy: ArgoSyncPolicy, { at, resolution }: SpecContext): SyncPolicySpec | undefined {
  const { automated, retry, managedNamespaceMetadata } = policy;
  const syncOptions = writeSyncOptions(policy, resolution, [...at, 'syncPolicy', 'syncOptions']);
  const isEmpty = !automated && !retry && !managedNamespaceMetadata && syncOptions.length === 0;
  return isEmpty
    ? undefined
    : toSpec({ automated, retry, managedNamespaceMetadata, syncOptions }, APPLICATION_SPEC.fields!.syncPolicy);
}

function renderHydrator(
  hydrator: ArgoSourceHydrator,
  appVersion: string | undefined,
  context: SpecContext,
): HydratorSpec {
  const sources = renderSources([hydrator.drySource], appVersion, context, () => [
    ...context.at,
    'sourceHydrator',
    'drySource',
  ]);
  const [source] = sources;
  if (sources.length > 1 || !source.path || source.name || source.ref || source.tagPrefix) {
    throw new Error(
      'sourceHydrator.drySource must be one folder of a git repository, with no name, ref, tagPrefix or value file from another repository',
    );
  }
  return {
    ...toSpec<HydratorSpec>(hydrator, HYDRATOR),
    drySource: { ...source, targetRevision: source.targetRevision ?? 'HEAD' },
  };
}
