/** What the instance's version lacks. */
import { Problems } from './check';
import { sourcesOf } from '../model/application';
import { Entry } from '../model/entry';
import { ApplicationSpec } from '../model/fields/application';
import { error } from '../model/finding';
import { Instance, predates } from '../model/instance';
import { shapeOf } from '../model/manifest';
import { writtenSpecsOf } from '../model/specs';
import { KNOWN_SYNC_OPTIONS } from '../model/sync-options';
import { formatPath } from '../util/errors';
import { KeyPath } from '../util/json';
import { fieldAt, Shape } from '../util/shape';

/** Something that only some releases have. */
interface Feature {
  readonly what: string;
  readonly release: string;
  readonly at: KeyPath;
}

export function* checkVersions({ manifest, instance }: Entry): Problems {
  if (instance.version === undefined) return;
  const inFields = newerFields(manifest, shapeOf(manifest.kind), [], instance);
  const inValues = writtenSpecsOf(manifest).flatMap(({ spec, at }) => [...featuresInValues(spec, at)]);

  for (const { what, release, at } of [...inFields, ...inValues]) {
    if (!predates(instance, release)) continue;
    yield error(
      at,
      `${what} needs Argo CD ${release} and the instance is ${instance.version}`,
      'remove it, or upgrade',
    );
  }
}

/** The outermost fields that the instance lacks. */
function newerFields(value: unknown, shape: Shape, at: KeyPath, instance: Instance): Feature[] {
  if (shape.since && predates(instance, shape.since)) return [{ what: formatPath(at), release: shape.since, at }];
  if (shape.type === 'list') {
    return (value as unknown[]).flatMap((item, index) => newerFields(item, shape.of!, [...at, index], instance));
  }
  if (shape.type !== 'struct') return [];
  return Object.entries(value as object).flatMap(([key, item]) => {
    const field = fieldAt(shape, key);
    return field && item != null ? newerFields(item, field, [...at, key], instance) : [];
  });
}

/** Old fields that have learnt new values. */
function* featuresInValues(spec: ApplicationSpec, at: KeyPath): Iterable<Feature> {
  for (const { source, at: sourceAt } of sourcesOf(spec, at)) {
    if (!source.repoURL.startsWith('oci://')) continue;
    yield { what: `the oci:// address of ${formatPath(sourceAt)}`, release: '3.1', at: [...sourceAt, 'repoURL'] };
  }
  for (const [index, option] of (spec.syncPolicy?.syncOptions ?? []).entries()) {
    const release = KNOWN_SYNC_OPTIONS.get(option)?.since;
    if (release) yield { what: `the sync option ${option}`, release, at: [...at, 'syncPolicy', 'syncOptions', index] };
  }
}
