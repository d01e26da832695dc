import { IConstruct } from 'constructs';
import { Place } from '../../model/entry';
import { placeOf } from '../../synth/place';
import { ArgoResource } from '../../synth/resource';
import { Tracked } from '../../synth/tracked';
import { unique } from '../../util/collections';
import { Fields, integer, listOf, opaque } from '../../util/shape';
import { readArgument } from '../../util/shape-reader';

/** What others can depend on: an Application, an ApplicationSet, a repository, credentials or a cluster. */
export interface IArgoApplication extends IConstruct {
  /** The object's name. */
  readonly name: string;
}

/** An object that has a place in its parent's sync. */
export interface Ordered extends ArgoResource {
  readonly _order: SyncOrder;
}

interface OrderProps {
  readonly syncWave?: number;
  readonly dependsOn?: IArgoApplication[];
}

const DEPENDENCIES = listOf(opaque('an Application construct, a set, a repository or a cluster', isOrdered));

export const ORDER_PROPS: Fields<OrderProps> = { syncWave: integer, dependsOn: DEPENDENCIES };

export function isOrdered(value: unknown): value is Ordered {
  return value instanceof ArgoResource && '_order' in value;
}

/** What an object's props say of its wave. */
export class SyncOrder {
  private readonly tracked: Tracked<readonly Ordered[]>;

  /** @param inheritedWave Gives the sync wave annotation of the defaults. */
  constructor(
    private readonly owner: IConstruct,
    public readonly props: OrderProps,
    public readonly inheritedWave: () => string | undefined = () => undefined,
  ) {
    this.tracked = new Tracked<readonly Ordered[]>(owner, unique(props.dependsOn ?? []) as Ordered[]);
  }

  public get dependencies(): readonly Ordered[] {
    return this.tracked.value;
  }

  public get placesOfDependencies(): Place[] {
    return this.dependencies.map(placeOf);
  }

  public add(name: string, dependencies: IArgoApplication[]): void {
    const added = readArgument(this.owner.node.path, name, dependencies, DEPENDENCIES) as Ordered[];
    this.tracked.update((earlier) => unique([...earlier, ...added]));
  }
}
