/** A tidied manifest as the props of one of our constructs. */
import { call, Code, Props, tidy } from './code';
import { helmProps, plainLender, sourceCode, SourceContext, unlessEmpty } from './sources';
import { FINALIZERS, LINK_PREFIX, SUBSCRIBE_PREFIX, SYNC_WAVE } from '../../application/annotations';
import { ArgoSource } from '../../application/source';
import { ApplicationSpec, IN_CLUSTER, isHelmSource, SyncPolicySpec } from '../../application/spec';
import { SPEC_OPTIONS } from '../../application/spec-options';
import { readSyncOptions } from '../../application/sync-options';
import { SYNC_POLICY } from '../../application/sync-policy';
import { ArgoGenerator } from '../../composition/set/generator';
import { GeneratorSettings, GeneratorSpec, SetSpec } from '../../composition/set/set-spec';
import { TemplateSpec } from '../../composition/set/template';
import { DerivedMetadata } from '../../core/manifest';
import { DataError } from '../../util/errors';
import { KeyPath } from '../../util/json';

export interface PropsContext extends SourceContext {
  project(name: string): Code | undefined;
}

/** Takes from the metadata what a typed option writes back exactly. */
export function takeOptions(metadata: DerivedMetadata, wanted: { wave: boolean; others: boolean }): Props {
  const options: { syncWave?: number; deletionPolicy?: unknown; links?: Props; subscriptions?: Props[] } = {};
  const rest = Object.entries(metadata.annotations ?? {}).filter(([key, value]) => {
    const [service, trigger, ...more] = key.startsWith(SUBSCRIBE_PREFIX)
      ? key.slice(SUBSCRIBE_PREFIX.length).split('.').reverse()
      : [];
    const recipients = value ? value.split(';') : undefined;
    if (wanted.wave && key === SYNC_WAVE && /^(0|-?[1-9]\d{0,8})$/.test(value)) {
      options.syncWave = Number(value);
    } else if (wanted.others && key.startsWith(LINK_PREFIX)) {
      options.links = { ...options.links, [key.slice(LINK_PREFIX.length)]: value };
    } else if (
      wanted.others &&
      service &&
      trigger !== '' &&
      more.length === 0 &&
      new Set(recipients).size === (recipients?.length ?? 0)
    ) {
      (options.subscriptions ??= []).push({ trigger, service, recipients });
    } else {
      return true;
    }
    return false;
  });
  metadata.annotations = unlessEmpty(Object.fromEntries(rest));

  const policy =
    wanted.others && Object.entries(FINALIZERS).find(([, finalizer]) => finalizer === metadata.finalizers?.at(-1));
  if (policy) {
    options.deletionPolicy = tidy(policy[0], SPEC_OPTIONS.deletionPolicy);
    metadata.finalizers = unlessEmpty(metadata.finalizers!.slice(0, -1));
  }
  return options;
}

function syncPolicyProps({ syncOptions = [], ...policy }: SyncPolicySpec): Props | undefined {
  return unlessEmpty(tidy({ ...policy, ...readSyncOptions(syncOptions) }, SYNC_POLICY));
}

/** For an Application, a leading chart becomes the props of an `ArgoHelmApplication`, and the result then has `chart`. */
export function specProps(
  spec: ApplicationSpec,
  at: KeyPath,
  context: PropsContext,
  use: 'application' | 'template' | 'override',
): Props {
  const { source, sources = source ? [source] : [], sourceHydrator, destination, syncPolicy } = spec;
  const placeOf = (i: number): KeyPath => (spec.sources ? [...at, 'sources', i] : [...at, 'source']);
  const isOwnCluster = use !== 'override' && destination.server === IN_CLUSTER && !destination.name;
  const head = {
    project:
      spec.project === (use === 'override' ? '' : 'default') || !spec.project
        ? undefined
        : context.project(spec.project),
    destination: unlessEmpty({ ...destination, server: isOwnCluster ? undefined : destination.server }),
  };
  const tail = {
    alwaysListSources: spec.sources?.length === 1 || undefined,
    syncPolicy: syncPolicy && syncPolicyProps(syncPolicy),
    ignoreDifferences: spec.ignoreDifferences,
    info: spec.info,
    revisionHistoryLimit: spec.revisionHistoryLimit,
  };
  if (sourceHydrator) {
    const {
      drySource,
      syncSource: { repoURL: url, ...syncSource },
      hydrateTo,
    } = sourceHydrator;
    const dry = sourceCode(drySource, [...at, 'sourceHydrator', 'drySource'], context);
    return { ...head, sourceHydrator: { drySource: dry, syncSource: { ...syncSource, url }, hydrateTo }, ...tail };
  }
  if (sources.length === 0 && use === 'application') throw new DataError(at, 'has no source, which Argo CD refuses');
  const homeless = use === 'application' ? sources.findIndex(({ repoURL }) => !repoURL) : -1;
  if (homeless >= 0) {
    throw new DataError(
      [...placeOf(homeless), 'repoURL'],
      'is empty, which Argo CD refuses; if Kustomize fills it in, import the output of "kustomize build"',
    );
  }

  const [first] = sources;
  const othersAfter = (count: number): Code[] | undefined =>
    unlessEmpty(sources.slice(count).map((each, i) => sourceCode(each, placeOf(i + count), context)));
  if (use !== 'application' || !isHelmSource(first) || first.name || first.ref || first.tagPrefix) {
    return { ...head, sources: othersAfter(0), ...tail };
  }
  const lender = plainLender(sources);
  const { chart, ...helm } = helmProps(first, placeOf(0), context, lender);
  const others = othersAfter(lender ? 2 : 1);
  // Only a source takes valuesTemplate.
  if (helm.valuesTemplate) {
    return { ...head, sources: [call(ArgoSource, 'helm', { chart, ...helm }), ...(others ?? [])], ...tail };
  }
  return { chart, ...head, ...helm, additionalSources: others, ...tail };
}

function templateProps(
  { metadata: { name, ...metadata }, spec }: TemplateSpec,
  at: KeyPath,
  context: PropsContext,
  use: 'template' | 'override',
): Props {
  const options = takeOptions(metadata, { wave: false, others: true });
  return {
    name: use === 'template' ? (name ?? '') : name,
    metadata: unlessEmpty(metadata),
    ...specProps(spec, [...at, 'spec'], context, use),
    ...options,
  };
}

function generatorCode({ selector, ...kinds }: GeneratorSpec, at: KeyPath, context: PropsContext): Code {
  const [kind, ...others] = Object.keys(kinds);
  if (!kind) throw new DataError(at, 'names no generator; check its indentation');
  if (others.length > 0) {
    throw new DataError(
      at,
      `holds the generators ${kind} and ${others.join(' and ')} in one entry; start each with "- "`,
    );
  }
  const { generators, template, ...settings } = kinds[kind] as GeneratorSettings;
  return call(
    ArgoGenerator,
    kind as 'list',
    unlessEmpty({
      ...settings,
      generators: generators?.map((generator, i) => generatorCode(generator, [...at, kind, 'generators', i], context)),
      postSelector: selector,
      template: template && templateProps(template, [...at, kind, 'template'], context, 'override'),
    }) ?? (kind === 'clusters' ? undefined : {}),
  );
}

export function setProps(
  { generators, template, goTemplate, goTemplateOptions, syncPolicy, ...options }: SetSpec,
  context: PropsContext,
): Props {
  const isStrict = String(goTemplateOptions) === 'missingkey=error';
  return {
    goTemplate: goTemplate ? undefined : false,
    goTemplateOptions: !goTemplate ? goTemplateOptions : isStrict ? undefined : (goTemplateOptions ?? []),
    generators: generators.map((generator, i) => generatorCode(generator, ['spec', 'generators', i], context)),
    template: templateProps(template, ['spec', 'template'], context, 'template'),
    // It is Argo CD's default, but one that a reader should see.
    syncPolicy: template.metadata.finalizers ? syncPolicy : { preserveResourcesOnDeletion: false, ...syncPolicy },
    ...options,
  };
}
