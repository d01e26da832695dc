import { IConstruct } from 'constructs';
import { SYNC_WAVE } from './annotations';
import type { ArgoApplication } from './application';
import { ancestorsOf, parentOf } from './family';
import { Manifest } from '../core/manifest';
import type { ArgoResource } from '../core/resource';
import { Tree } from '../core/tree';

export interface Ordering {
  /** Each Application after all that it depends on. */
  readonly order: ArgoApplication[];
  /** None is reached from another, so that a tangle is reported once. */
  readonly cycles: ArgoApplication[][];
}

/** Walks `dependsOn` from these Applications. It keeps its own stack, since a chain may be thousands long. */
export function sortByDependencies(
  start: Iterable<ArgoApplication>,
  isDone: (application: ArgoApplication) => boolean = () => false,
): Ordering {
  const order: ArgoApplication[] = [];
  const cycles: ArgoApplication[][] = [];
  const open = new Map<ArgoApplication, boolean>();
  const inCycles = new Set<ArgoApplication>();
  const trail: ArgoApplication[] = [];
  const pending: Iterator<ArgoApplication>[] = [start[Symbol.iterator]()];

  while (pending.length > 0) {
    const next = pending[pending.length - 1].next();
    if (next.done) {
      pending.pop();
      const finished = trail.pop();
      if (!finished) continue;
      open.set(finished, false);
      order.push(finished);
    } else if (open.get(next.value)) {
      if (trail.some((application) => inCycles.has(application))) continue;
      const cycle = trail.slice(trail.indexOf(next.value));
      cycles.push(cycle);
      for (const application of cycle) inCycles.add(application);
    } else if (!open.has(next.value) && !isDone(next.value)) {
      open.set(next.value, true);
      trail.push(next.value);
      pending.push(next.value._dependsOn.values());
    }
  }
  return { order, cycles };
}

const knownWaves = (): Map<ArgoApplication, number> => new Map();

/** The wave as the props and annotations give it, before any patch. */
export function plannedWave(resource: ArgoResource): number {
  if (resource._kind !== 'Application') return writtenWave({ metadata: resource.metadata.toJson() });
  const application = resource as ArgoApplication;
  const waves = Tree.of(application).memo(knownWaves);
  if (!waves.has(application)) {
    for (const next of sortByDependencies([application], (other) => waves.has(other)).order) {
      let latest = -Infinity;
      for (const dependency of next._dependsOn) latest = Math.max(latest, waves.get(dependency) ?? 0);
      waves.set(next, next._givenWave() ?? (next._dependsOn.size > 0 ? latest + 1 : 0));
    }
  }
  return waves.get(application)!;
}

/** The wave that `dependsOn` calls for, if there is one to write. */
export function computedWave(application: ArgoApplication): number | undefined {
  return (application._dependsOn.size > 0 && plannedWave(application)) || undefined;
}

/** The wave for something that these Applications need, if one parent deploys it together with them or with their parents. */
export function waveBefore(needed: IConstruct, users: Iterable<ArgoResource>): number | undefined {
  const parent = parentOf(needed);
  let earliest = Infinity;
  for (const user of parent ? users : []) {
    const sibling = [user, ...ancestorsOf(user)].find(
      (resource) => resource !== parent && parentOf(resource) === parent,
    );
    if (sibling) earliest = Math.min(earliest, plannedWave(sibling));
  }
  return earliest <= 0 ? earliest - 1 : undefined;
}

/** Whether the parent that they have in common syncs `a`, or what deploys it, in a later wave than `b`. */
export function comesAfter(a: ArgoResource, b: ArgoResource): boolean {
  const waveOf = ({ _manifest: manifest }: ArgoResource): number => (manifest ? writtenWave(manifest) : NaN);
  const lineOf = (resource: ArgoResource): ArgoResource[] =>
    [resource, ...ancestorsOf(resource)].filter((each) => parentOf(each) !== each);
  const line = lineOf(b);
  return lineOf(a).some((mine) =>
    line.some((theirs) => parentOf(mine) && parentOf(mine) === parentOf(theirs) && waveOf(mine) > waveOf(theirs)),
  );
}

/** The wave that Argo CD reads from a manifest. */
export function writtenWave({ metadata }: Pick<Manifest, 'metadata'>): number {
  const wave = metadata.annotations?.[SYNC_WAVE] ?? '';
  return /^[-+]?\d+$/.test(wave) ? Number(wave) : 0;
}
