/** Follows the base's tree from the top, and gives a fate to each object that leaves it. */
import { awaitsConfirmation, deletedWith, lastingObjectsOf } from './cascade';
import { Deployer } from '../deployer';
import { Departure, Fate, isWorse, orphan, prunable, waiting, WITH_ITS_NAMESPACE } from './fate';
import { Held, Holdings } from '../holdings';
import { isKind, ticked } from '../identity';
import { Live } from './live';
import { isFleeting } from '../marks';
import { prunedFrom } from './prune';
import { Reach } from './reach';
import { Sides } from '../side';

export interface Situation {
  readonly sides: Sides;
  readonly holdings: Holdings;
  readonly live: Live;
  /** By id, the Applications and sets as they are in the cluster, with the working tree's files. */
  readonly running: ReadonlyMap<string, Deployer>;
}

export class Departures {
  /** By the object's id. Where several Applications have one object, the worst fate counts. */
  public readonly all = new Map<string, Departure>();
  private readonly reach: Reach;

  /** @param deletedNamespaces They take all that is in them. */
  constructor(
    private readonly situation: Situation,
    deletedNamespaces: readonly Held[] = [],
  ) {
    const { sides, holdings, live } = situation;
    this.reach = new Reach(sides, holdings, live);
    for (const namespace of deletedNamespaces) this.addContentsOf(namespace);
    for (const held of holdings.inputsOf(sides.base)) {
      if (!holdings.on(sides.head).has(held.id)) this.add({ held, fate: this.fateOfInput(held) });
    }
    for (const before of sides.base.deployers.values()) this.follow(before);
  }

  public get deleted(): Held[] {
    return [...this.all.values()].filter(({ fate }) => fate.action === 'delete').map(({ held }) => held);
  }

  public get deletedNamespaces(): Held[] {
    return this.deleted.filter(({ identity }) => isKind(identity, 'Namespace'));
  }

  private add(departure: Departure): void {
    if (isWorse(departure.fate, this.all.get(departure.held.id)?.fate)) this.all.set(departure.held.id, departure);
  }

  private addContentsOf({ identity: { cluster, name } }: Held): void {
    const { sides, holdings } = this.situation;
    for (const [held] of holdings.on(sides.base).values()) {
      const isInside = held.identity.cluster === cluster && held.identity.namespace === name;
      if (isInside && !isFleeting(held.object)) this.add({ held, fate: WITH_ITS_NAMESPACE });
    }
  }

  private fateOfInput({ id }: Held): Fate {
    const { sides } = this.situation;
    const because = 'it leaves the inputs, and no Application deploys it';
    const owner = sides.base.deployers.get(id);
    if (!owner) return orphan(because);

    const going = this.goingWith(owner);
    const deployers = [...going].flatMap((each) => sides.base.deployers.get(each) ?? []);
    if (deployers.some(({ hasFailed, outcome }) => hasFailed || outcome.unknown.length > 0)) {
      return orphan(`${because}; what deleting it by hand would delete is unknown`);
    }
    const effect = going.size > 1 ? `delete ${going.size - 1} object(s) beneath it too` : 'leave its objects in place';
    return orphan(`${because}; deleting it by hand would ${effect}`);
  }

  /** The ids of an Application or a set, and of all that its deletion takes, at any depth. */
  private goingWith(top: Deployer): Set<string> {
    const { sides, holdings } = this.situation;
    const going = new Set([top.id]);
    // A set also visits what is added to it meanwhile.
    for (const id of going) {
      const owner = sides.base.deployers.get(id);
      for (const { held, fate } of owner ? deletedWith(owner, {}, holdings) : []) {
        if (fate.action !== 'orphan') going.add(held.id);
      }
    }
    return going;
  }

  private follow(before: Deployer): void {
    const { sides, running } = this.situation;
    const isDeleted = (): boolean => this.all.get(before.id)?.fate.action === 'delete';
    const wanted = sides.head.deployers.get(before.id);
    const current = running.get(before.id);
    if (!isDeleted() && current && !wanted?.hasFailed) this.addPruned(before, current, wanted);

    // It may just have pruned itself.
    const own = this.all.get(before.id);
    if (own && isDeleted()) this.addCascade(before, own);
    else if (wanted && wanted !== current) this.addPending(before, wanted);
    else if (own && !wanted) this.addLeftBehind(before, own.fate);
  }

  private addPruned(before: Deployer, current: Deployer, wanted: Deployer | undefined): void {
    const { holdings } = this.situation;
    for (const departure of prunedFrom(before, current, holdings)) {
      const reached = this.reach.whenPruning(before, current, departure);
      const comesBack = wanted !== undefined && holdings.of(wanted).has(departure.held.id);
      if (reached.fate.action === 'delete' || !comesBack) this.add(reached);
    }
  }

  private addCascade(before: Deployer, own: Departure): void {
    const { holdings } = this.situation;
    for (const departure of deletedWith(before, own.fate, holdings)) {
      this.add(this.reach.whenDeleted(before, own.fate, departure));
    }
    if (awaitsConfirmation(before, holdings)) {
      this.all.set(before.id, { ...own, fate: prunable(`it ${own.fate.how}, and then waits for someone to confirm`) });
    }
  }

  /** Its new spec, or its new clusters, do not reach the cluster on their own. */
  private addPending(before: Deployer, wanted: Deployer): void {
    const until = `someone syncs what has changed for ${ticked(before.name)}`;
    for (const departure of prunedFrom(before, wanted, this.situation.holdings)) {
      const { held, fate } = this.reach.whenPruning(before, wanted, {
        ...departure,
        fate: waiting(departure.fate, until),
      });
      this.add({ held, fate });
    }
  }

  /** It has left git, and is still there. */
  private addLeftBehind(before: Deployer, own: Fate): void {
    const { holdings } = this.situation;
    const name = ticked(before.name);
    if (own.action === 'orphan') {
      for (const held of lastingObjectsOf(before, holdings)) {
        this.add({
          held,
          fate: orphan(`${name} is left behind${own.risk ? ', unless that is deleted after all' : ''}`),
        });
      }
      return;
    }
    for (const departure of deletedWith(before, { how: 'leaves git' }, holdings)) {
      const fate = waiting(departure.fate, `${name} is, which has left git`);
      this.add(this.reach.whenDeleted(before, own, { ...departure, fate }));
    }
  }
}
