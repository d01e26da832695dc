/** Sync waves as the props and annotations give them, before any patch. */
import { IConstruct } from 'constructs';
import { isOrdered, Ordered } from './sync-order';
import { SYNC_WAVE } from '../../model/annotations';
import { ancestorsOf } from '../../model/family';
import { sortByDependencies, waveAfter, waveBefore } from '../../model/waves';
import { Cache } from '../../synth/cache';
import { parentOf } from '../../synth/claims';
import { ArgoResource } from '../../synth/resource';
import { unique } from '../../util/collections';

const RESULT = 'plannedWave';

export function plannedWaveOf(resource: ArgoResource): number {
  const cache = Cache.of(resource);
  const waveOnceKnown = (each: ArgoResource): number =>
    cache.keep(RESULT, each, () => givenWaveOf(each) ?? waveFrom(each, dependenciesOf(each).map(knownWaveOf)));
  // Only in a cycle is a dependency still unknown.
  const knownWaveOf = (each: ArgoResource): number => (cache.has(RESULT, each) ? waveOnceKnown(each) : 0);

  // A chain may be too long for recursion, so those at its far end go first.
  const { order } = sortByDependencies([resource], (each) => (cache.has(RESULT, each) ? [] : dependenciesOf(each)));
  return order.map(waveOnceKnown).at(-1)!;
}

/** The wave that `dependsOn` calls for, if it must be written. */
export function waveAfterDependencies(resource: Ordered): number | undefined {
  const { dependencies, inheritedWave } = resource._order;
  if (dependencies.length === 0) return undefined;
  const wave = plannedWaveOf(resource);
  return wave === 0 && inheritedWave() === undefined ? undefined : wave;
}

/** The wave for something that these resources need, if one parent deploys it with them or with their ancestors. */
export function waveBeforeUsers(needed: IConstruct, users: readonly IConstruct[]): number | undefined {
  const parent = parentOf(needed);
  if (!parent) return undefined;
  const siblings = users.flatMap((user) => {
    const line = [user, ...ancestorsOf(user, parentOf)];
    return line.find((each) => each !== parent && parentOf(each) === parent) ?? [];
  });
  return waveBefore(unique(siblings as ArgoResource[]).map(plannedWaveOf));
}

export function asWaveAnnotation(wave: number | undefined): Record<string, string> | undefined {
  return wave === undefined ? undefined : { [SYNC_WAVE]: String(wave) };
}

export function dependenciesOf(resource: ArgoResource): readonly ArgoResource[] {
  return isOrdered(resource) ? resource._order.dependencies : [];
}

function givenWaveOf(resource: ArgoResource): number | undefined {
  const { _object } = resource;
  const byProp = isOrdered(resource) ? _object.newContext().resolution.one(resource._order.props.syncWave) : undefined;
  const wave = byProp ?? _object.metadata.resolved().annotations?.[SYNC_WAVE];
  return wave === undefined ? undefined : Number(wave) || 0;
}

/** The wave of the defaults, unless the dependencies need a later one. */
function waveFrom(resource: ArgoResource, wavesOfDependencies: readonly number[]): number {
  const annotation = isOrdered(resource) ? resource._order.inheritedWave() : undefined;
  if (annotation === undefined) return waveAfter(wavesOfDependencies);
  const inherited = Number(resource._object.newContext().resolution.one(annotation)) || 0;
  return wavesOfDependencies.length === 0 ? inherited : Math.max(inherited, waveAfter(wavesOfDependencies));
}
