/** Sync waves as the props and annotations give them, before any patch. */
import { IConstruct } from 'constructs';
import { SYNC_WAVE } from '../../model/annotations';
import { ancestorsOf } from '../../model/family';
import { sortByDependencies, waveAfter, waveBefore } from '../../model/waves';
import { Cache } from '../../synth/cache';
import { parentOf } from '../../synth/claims';
import { ArgoResource } from '../../synth/resource';
import { Tracked } from '../../synth/tracked';
import { unique } from '../../util/collections';

/** An Application, or a set, which has neither field. */
interface Ordered extends ArgoResource {
  readonly _props?: Tracked<{ readonly syncWave?: number }>;
  readonly _dependsOn?: Tracked<readonly Ordered[]>;
}

const RESULT = 'plannedWave';

export function plannedWaveOf(resource: Ordered): number {
  const cache = Cache.of(resource);
  const waveOnceKnown = (each: Ordered): number =>
    cache.keep(RESULT, each, () => givenWaveOf(each) ?? waveAfter(dependenciesOf(each).map(knownWaveOf)));
  // Only in a cycle is a dependency still unknown.
  const knownWaveOf = (each: Ordered): number => (cache.has(RESULT, each) ? waveOnceKnown(each) : 0);

  // A chain may be too long for recursion, so those at its far end go first.
  const { order } = sortByDependencies([resource], (each) => (cache.has(RESULT, each) ? [] : dependenciesOf(each)));
  return order.map(waveOnceKnown).at(-1)!;
}

/** The wave for something that these resources need, if one parent deploys it with them or with their ancestors. */
export function waveBeforeUsers(needed: IConstruct, users: readonly IConstruct[]): number | undefined {
  const parent = parentOf(needed);
  if (!parent) return undefined;
  const siblings = users.flatMap((user) => {
    const line = [user, ...ancestorsOf(user, parentOf)];
    return line.find((each) => each !== parent && parentOf(each) === parent) ?? [];
  });
  return waveBefore(unique(siblings as Ordered[]).map(plannedWaveOf));
}

function dependenciesOf({ _dependsOn }: Ordered): readonly Ordered[] {
  return _dependsOn?.value ?? [];
}

function givenWaveOf({ _props, _object }: Ordered): number | undefined {
  const byProp = _object.newContext().resolution.one(_props?.value.syncWave);
  const wave = byProp ?? _object.metadata.resolved().annotations?.[SYNC_WAVE];
  return wave === undefined ? undefined : Number(wave) || 0;
}
