import { otherClusterOf } from './application';
import { ApplicationEntry, Batch, Entry, Origin, Place, ProjectEntry, SetEntry } from './entry';
import { ancestorsOf } from './family';
import { Instance } from './instance';
import { PlacedSpec, specOfApplication, wholeSpecsOf } from './specs';
import { append, groupBy } from '../util/collections';

/** How an object gets to its cluster. */
export interface Route {
  /** The top of its tree. */
  readonly root: Place;
  /** Each other cluster that it is handed on to, the last first. */
  readonly hops: readonly string[];
}

/** Objects that have a realm in common meet in one Argo CD. */
export type Realm = Batch | Instance | string;

/** Some entries, indexed, with who deploys whom. */
export class Inventory {
  public readonly applications: readonly ApplicationEntry[];
  public readonly sets: readonly SetEntry[];
  public readonly projects: readonly ProjectEntry[];
  /** Of each Application, and of each template that is all that Argo CD will use. */
  public readonly specs: readonly PlacedSpec[];

  private readonly byOrigin: ReadonlyMap<Origin, Entry>;
  private readonly deployersByBatch = new Map<Batch, ApplicationEntry[]>();

  /**
   * @param entries Argo CD's own objects.
   * @param namespaces The Namespaces among the others.
   */
  constructor(
    public readonly entries: readonly Entry[],
    public readonly namespaces: readonly Entry[] = [],
  ) {
    const byKind = groupBy(entries, ({ manifest }) => manifest.kind);
    this.applications = (byKind.get('Application') ?? []) as ApplicationEntry[];
    this.sets = (byKind.get('ApplicationSet') ?? []) as SetEntry[];
    this.projects = (byKind.get('AppProject') ?? []) as ProjectEntry[];
    this.specs = [...this.applications.map(specOfApplication), ...this.sets.flatMap(wholeSpecsOf)];
    this.byOrigin = new Map(entries.map((entry) => [entry.origin, entry]));
    for (const application of this.applications) {
      for (const batch of application.deploys ?? []) append(this.deployersByBatch, batch, application);
    }
  }

  /** Nothing, if its manifest could not be made. */
  public entryAt({ origin }: Place): Entry | undefined {
    return this.byOrigin.get(origin);
  }

  /** Each batch that is deployed, with the Applications that deploy it. */
  public get deployers(): ReadonlyMap<Batch, readonly ApplicationEntry[]> {
    return this.deployersByBatch;
  }

  public parentOf({ batch }: Pick<Place, 'batch'>): ApplicationEntry | undefined {
    return this.deployersByBatch.get(batch)?.[0];
  }

  public ancestorsOf(place: Place): ApplicationEntry[] {
    return ancestorsOf<Place, ApplicationEntry>(place, (child) => this.parentOf(child));
  }

  /** Whether one sync, or one `kubectl apply`, has both. */
  public areSiblings(one: Place, other: Place): boolean {
    return (this.parentOf(one) ?? one.batch) === (this.parentOf(other) ?? other.batch);
  }

  public routeTo(place: Place): Route {
    const ancestors = this.ancestorsOf(place).filter(({ origin }) => origin !== place.origin);
    const hops = ancestors.flatMap(({ manifest }) => otherClusterOf(manifest.spec) ?? []);
    return { root: ancestors.at(-1) ?? place, hops };
  }

  /** Its batch, its cluster within its tree, and its instance if that is shared. */
  public realmsOf(place: Place): Realm[] {
    const { root, hops } = this.routeTo(place);
    const realms: Realm[] = [place.batch, JSON.stringify([root.batch.name, hops])];
    return place.instance.isShared ? [...realms, place.instance] : realms;
  }

  /** The groups of two or more items that have one key, and whose objects meet in one Argo CD. */
  public clashes<T>(items: readonly T[], keyOf: (item: T) => unknown, placeOf: (item: T) => Place): T[][] {
    const repeated = [...groupBy(items, keyOf).values()].filter((same) => same.length > 1);
    return repeated.flatMap((same) => this.meetings(same, placeOf));
  }

  private meetings<T>(items: readonly T[], placeOf: (item: T) => Place): T[][] {
    const byRealm = new Map<Realm, T[]>();
    for (const item of items) {
      for (const realm of this.realmsOf(placeOf(item))) append(byRealm, realm, item);
    }
    const largestFirst = [...byRealm.values()].sort((a, b) => b.length - a.length);

    const meetings: T[][] = [];
    const covered = new Set<T>();
    for (const group of largestFirst) {
      if (group.length < 2 || group.every((item) => covered.has(item))) continue;
      for (const item of group) covered.add(item);
      meetings.push(group);
    }
    return meetings;
  }
}
