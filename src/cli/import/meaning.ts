/** What a manifest means to Argo CD, so that ours can be held against the one that was imported. */
import { PROJECT_SPEC } from '../../application/project-options';
import { ApplicationSpec, APPLICATION_SPEC, isHelmSource, namesOciArtifact, sourcesOf } from '../../application/spec';
import { isDefaultSyncOption } from '../../application/sync-options';
import { generatorsIn, SET_SPEC, SetSpec } from '../../composition/set/set-spec';
import { METADATA } from '../../core/manifest';
import { copyJson, getKey, isMap, Json, JsonMap, KeyPath } from '../../util/json';
import { required, Shape, struct, toSpec } from '../../util/shape';
import { readSpec } from '../../util/shape-reader';

const manifestOf = (spec: Shape): Shape => struct({ metadata: required(METADATA), spec: required(spec) });

export const SHAPES: Readonly<Record<string, Shape>> = {
  Application: manifestOf(APPLICATION_SPEC),
  AppProject: manifestOf(PROJECT_SPEC),
  ApplicationSet: manifestOf(SET_SPEC),
};

const SERVER_FIELDS = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
];
const SERVER_ANNOTATIONS = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'notified.notifications.argoproj.io',
  'argocd.argoproj.io/refresh',
  'argocd.argoproj.io/tracking-id',
];

/** A copy without what a cluster adds. */
export function asWritten({ apiVersion, kind, status, operation, ...rest }: JsonMap): JsonMap {
  const object = copyJson(rest);
  if (kind === 'AppProject') object.spec ??= {};
  if (!isMap(object.metadata)) return object;
  for (const field of SERVER_FIELDS) delete object.metadata[field];
  for (const key of isMap(object.metadata.annotations) ? SERVER_ANNOTATIONS : []) {
    delete (object.metadata.annotations as JsonMap)[key];
  }
  return object;
}

/** Each Application spec in a manifest of this kind. */
export function specsIn(kind: string, spec: unknown): { spec: ApplicationSpec; at: KeyPath }[] {
  if (kind !== 'ApplicationSet') return kind === 'Application' ? [{ spec: spec as ApplicationSpec, at: ['spec'] }] : [];
  const { template, generators } = spec as SetSpec;
  return [{ settings: { template }, at: ['spec'] }, ...generatorsIn(generators)].flatMap(({ settings, at }) =>
    settings.template ? [{ spec: settings.template.spec, at: [...at, 'template', 'spec'] }] : [],
  );
}

/** Removes fields that Argo CD passes over, and that our checks would refuse as mistakes. */
export function dropIgnored(kind: string, given: unknown, note: (at: KeyPath, message: string) => void): void {
  for (const { spec, at } of specsIn(kind, given)) {
    for (const field of ['source', 'sources'] as const) {
      const winner = spec.sourceHydrator
        ? 'sourceHydrator'
        : field === 'source' && spec.sources
          ? 'sources'
          : undefined;
      if (winner && spec[field]) note([...at, field], `${field} is dropped, since Argo CD ignores it beside ${winner}`);
      if (winner) delete spec[field];
    }
    for (const { source, at: place } of sourcesOf(spec, at)) {
      if (namesOciArtifact(source)) {
        note([...place, 'chart'], 'chart is dropped, since Argo CD ignores it beside an oci:// address');
        Object.assign(source, { path: source.path || '.' });
        delete source.chart;
      }
      if (!source.chart || !source.path || source.chart.includes('{{')) continue;
      note([...place, 'path'], 'path is dropped, since Argo CD ignores it beside chart');
      delete source.path;
    }
  }
}

/** The fields that we know, without defaults. Free-form data is left out: the props hold it as it is, though it may be written in another form. */
export function meaningOf(kind: string, object: JsonMap): JsonMap {
  const meaning = toSpec<JsonMap>(
    readSpec(object, SHAPES[kind], [], () => {}),
    SHAPES[kind],
  );
  dropIgnored(kind, meaning.spec, () => {});
  for (const { spec } of specsIn(kind, meaning.spec)) {
    // Values in an override that names no chart have no prop, and so must show as a difference.
    for (const { source } of sourcesOf(spec).filter((each) => isHelmSource(each.source))) {
      delete source.helm?.values;
      delete source.helm?.valuesObject;
      if (Object.keys(source.helm ?? {}).length === 0) delete source.helm;
    }
    const syncOptions = [...new Set(spec.syncPolicy?.syncOptions)]
      .filter((option) => !isDefaultSyncOption(option))
      .sort();
    spec.syncPolicy = { ...spec.syncPolicy, syncOptions };
    if (kind === 'Application') spec.project ||= 'default';
  }
  for (const { kind: generator, settings } of kind === 'ApplicationSet'
    ? generatorsIn((meaning.spec as unknown as SetSpec).generators)
    : []) {
    if (generator === 'list') Object.assign(settings, { elements: [], elementsYaml: '' });
  }
  return meaning;
}

/** Where `ours` differs from `wanted`. A value that is absent there is to be removed. */
export function differences(
  wanted: Json | undefined,
  ours: Json | undefined,
  at: KeyPath = [],
): { at: KeyPath; value?: Json }[] {
  if (wanted === ours) return [];
  if (isMap(wanted) && isMap(ours)) {
    return Object.keys({ ...wanted, ...ours }).flatMap((key) =>
      differences(getKey(wanted, key), getKey(ours, key), [...at, key]),
    );
  }
  if (Array.isArray(wanted) && Array.isArray(ours) && wanted.length === ours.length) {
    return wanted.flatMap((item, i) => differences(item, ours[i], [...at, i]));
  }
  return [{ at, value: wanted }];
}
