import { Clusters } from './clusters';
import { idOf, identityIn } from './identity';
import { RenderJob } from './lazy-renderer';
import { ApplicationSpec } from '../model/fields/application';
import { isError } from '../model/finding';
import { Footprint } from '../render/footprint';
import { Surroundings } from '../render/sets/context';
import { isSet, namespaceOf, Outcome, TreeNode } from '../render/tree/node';

/** An Application or a set on one side, with what it deploys. It has no objects while its rendering is put off. */
export class Deployer {
  /** That of the Application or the set as an object. */
  public readonly id: string;
  public readonly name: string;
  public readonly isSet: boolean;
  /** The cluster that holds it. */
  public readonly site: string;
  /** The cluster of its objects. */
  public readonly destination: string;
  public outcome: Outcome;
  public isPutOff: boolean;

  constructor(
    public readonly node: TreeNode,
    public readonly surroundings: Surroundings,
    clusters: Clusters,
    private readonly job?: RenderJob,
  ) {
    this.name = node.name;
    this.isSet = isSet(node);
    this.site = clusters.siteOf(node);
    this.destination = clusters.destinationOf(node);
    const namespace = namespaceOf(node.object) ?? surroundings.instance.namespace;
    this.id = idOf({ ...identityIn(this.site, node.object), namespace });
    this.outcome = node.outcome;
    this.isPutOff = job?.isPutOff ?? false;
  }

  /** Absent for a set, and for what cannot be read. */
  public get spec(): ApplicationSpec | undefined {
    return this.isSet ? undefined : (this.node.manifest?.spec as ApplicationSpec | undefined);
  }

  public get footprint(): Footprint | undefined {
    return this.job?.footprint;
  }

  /** A set with a refused result counts, since Argo CD neither makes nor deletes that Application. */
  public get hasFailed(): boolean {
    return this.outcome.failure !== undefined || this.outcome.problems.some(isError);
  }

  public async render(): Promise<void> {
    if (!this.isPutOff) return;
    this.outcome = await this.outcomeOf(this.job!.run());
    this.isPutOff = false;
  }

  /** What a second run of its tools gives. */
  public repeat(): Promise<Outcome> {
    return this.outcomeOf(this.job!.repeat());
  }

  private outcomeOf(rendering: Promise<Omit<Outcome, 'destination'>>): Promise<Outcome> {
    const { outcome } = this.node;
    return rendering.then(
      (rendered) => ({ ...rendered, destination: outcome.destination }),
      (failure: unknown) => ({ ...outcome, objects: [], failure }),
    );
  }
}

/** Whether two Applications are made from the same spec and the same files. */
export function haveOneFootprint(one: Deployer, other: Deployer): boolean {
  return one.footprint !== undefined && one.footprint.digest === other.footprint?.digest;
}

/** Whether one of the sources or generators of `deployer` is unknown, and is known in `other`. */
export function knowsLessThan(deployer: Deployer, other: Deployer): boolean {
  const unknownToOther = other.outcome.unknown.map(({ at }) => String(at));
  return deployer.hasFailed || deployer.outcome.unknown.some(({ at }) => !unknownToOther.includes(String(at)));
}
