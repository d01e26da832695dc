/** Which Secrets bear on which object. Only Applications that change count, since the others may not be rendered. */
import { isDeepStrictEqual } from 'util';
import { isSecret } from './comparable';
import { Secrets } from './secrets';
import { groupBy, unique } from '../../util/collections';
import { JsonMap } from '../../util/json';
import { memoizeByText } from '../../util/memoize';
import { Deployer } from '../deployer';
import { Held, Holdings } from '../holdings';
import { isUnchanged, Side, Sides } from '../side';

export class Secrecy {
  private readonly children: ReadonlyMap<Side, ReadonlyMap<string | undefined, Deployer[]>>;

  /** Its key is the ids of Applications or sets, in JSON. */
  private readonly beneath = memoizeByText((key): Secrets => {
    const ids: string[] = JSON.parse(key);
    const [before, after] = [this.sides.base, this.sides.head].map((side) =>
      ids.flatMap((id) => this.changedFrom(id, side)),
    );
    const [oldObjects, newObjects] = [before, after].map((deployers) => this.objectsOf(deployers));
    const isPartlyUnknown = [...before, ...after].some((each) => each.hasFailed || each.outcome.unknown.length > 0);
    const secretsChange = !isDeepStrictEqual(oldObjects.filter(isSecret), newObjects.filter(isSecret));
    return new Secrets({ objects: [...oldObjects, ...newObjects], mayFeedSecret: isPartlyUnknown || secretsChange });
  });

  constructor(
    private readonly sides: Sides,
    private readonly holdings: Holdings,
  ) {
    const childrenOn = (side: Side): Map<string | undefined, Deployer[]> =>
      groupBy(side.deployers.values(), (deployer) => side.parentOf(deployer)?.id);
    this.children = new Map([sides.base, sides.head].map((side) => [side, childrenOn(side)]));
  }

  /** For messages, which may quote any of them. */
  public get all(): Secrets {
    const { base, head } = this.sides;
    const deployers = [...base.deployers.values(), ...head.deployers.values()];
    const changed = deployers.filter(({ id }) => !isUnchanged(id, this.sides));
    return new Secrets({ objects: this.objectsOf(changed), mayFeedSecret: false });
  }

  /** An Application's or a set's text goes to what is beneath it. Another object's is shared with those beside it. */
  public around(before: Held, after: Held): Secrets {
    const isDeployer = this.sides.head.deployers.has(after.id);
    const ids = isDeployer ? [after.id] : [before, after].flatMap(({ owner }) => owner?.id ?? []);
    return this.beneath(JSON.stringify(unique(ids)));
  }

  private changedFrom(id: string, side: Side): Deployer[] {
    const top = side.deployers.get(id);
    const family = new Set(top ? [top] : []);
    // A set also visits what is added to it meanwhile.
    for (const parent of family) {
      this.children
        .get(side)!
        .get(parent.id)
        ?.forEach((child) => family.add(child));
    }
    return [...family].filter((deployer) => deployer === top || !isUnchanged(deployer.id, this.sides));
  }

  private objectsOf(deployers: readonly Deployer[]): JsonMap[] {
    return deployers.flatMap((deployer) => [...this.holdings.of(deployer).values()]).map(({ object }) => object);
  }
}
