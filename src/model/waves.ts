/** Sync waves, and the `dependsOn` that they are made from. */
import { waveOf } from './annotations';
import { Entry } from './entry';
import { Inventory } from './inventory';

export interface Ordering<T> {
  /** Each after all that it depends on. */
  readonly order: T[];
  /** None is reached from another, so that a tangle is reported once. */
  readonly cycles: T[][];
}

/** Walks dependencies from some Applications. It keeps its own stack, since a chain may be thousands long. */
export function sortByDependencies<T>(start: Iterable<T>, dependenciesOf: (item: T) => Iterable<T>): Ordering<T> {
  const done = new Set<T>();
  const cycles: T[][] = [];
  const inCycles = new Set<T>();
  const trail: T[] = [];
  const onTrail = new Set<T>();
  const pending: Iterator<T>[] = [start[Symbol.iterator]()];

  const enter = (item: T): void => {
    trail.push(item);
    onTrail.add(item);
    pending.push(dependenciesOf(item)[Symbol.iterator]());
  };
  const leave = (): void => {
    pending.pop();
    const item = trail.pop();
    if (item === undefined) return;
    onTrail.delete(item);
    done.add(item);
  };
  const noteCycleTo = (item: T): void => {
    if (trail.some((each) => inCycles.has(each))) return;
    const cycle = trail.slice(trail.indexOf(item));
    cycles.push(cycle);
    for (const each of cycle) inCycles.add(each);
  };

  while (pending.length > 0) {
    const next = pending.at(-1)!.next();
    if (next.done) leave();
    else if (onTrail.has(next.value)) noteCycleTo(next.value);
    else if (!done.has(next.value)) enter(next.value);
  }
  return { order: [...done], cycles };
}

/** The first wave after all of these. With none, the default wave. */
export function waveAfter(waves: readonly number[]): number {
  return waves.length === 0 ? 0 : waves.reduce((a, b) => Math.max(a, b)) + 1;
}

/** A wave before all of these, unless the default wave is. */
export function waveBefore(waves: readonly number[]): number | undefined {
  const earliest = waves.reduce((a, b) => Math.min(a, b), Infinity);
  return earliest <= 0 ? earliest - 1 : undefined;
}

/** Whether a parent of both syncs `later`, or what deploys it, in a later wave than `earlier`. */
export function comesAfter(inventory: Inventory, later: Entry, earlier: Entry): boolean {
  const lineOf = (entry: Entry): Entry[] =>
    [entry, ...inventory.ancestorsOf(entry)].filter((each) => (inventory.parentOf(each) ?? each) !== each);
  const isLaterSibling = (one: Entry, other: Entry): boolean =>
    inventory.areSiblings(one, other) && waveOf(one.manifest.metadata) > waveOf(other.manifest.metadata);

  const earlierLine = lineOf(earlier);
  return lineOf(later).some((one) => earlierLine.some((other) => isLaterSibling(one, other)));
}
