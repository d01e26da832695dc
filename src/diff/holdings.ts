/** The objects of both sides as Argo CD applies them, as far as they are rendered. */
import { Deployer } from './deployer';
import { Identity, identityIn, idOf } from './identity';
import { Side, Sides } from './side';
import { argoKindOf } from '../model/manifest';
import { asDeployed, Scopes, scopesDefinedBy } from '../render/deployed';
import { destinationNamespaceOf, Input, Outcome } from '../render/tree/node';
import { groupBy } from '../util/collections';
import { JsonMap } from '../util/json';
import { memoize } from '../util/memoize';

/** An object, and what has it. */
export interface Held {
  readonly id: string;
  readonly identity: Identity;
  readonly object: JsonMap;
  /** Absent for an input that nothing deploys. */
  readonly owner?: Deployer;
  readonly input?: Input;
}

export type HeldById = ReadonlyMap<string, Held>;

export class Holdings {
  /** The same for both sides, or an object would seem to change its namespace when its CRD comes. */
  private readonly scopes: Scopes;

  public readonly of = memoize((owner: Deployer): HeldById => this.ofOutcome(owner, owner.outcome));

  public readonly inputsOf = memoize((side: Side): Held[] =>
    side.forest.looseInputs.map((input) => {
      const [object] = asDeployed([input.object], side.forest.knowledge.instance.namespace);
      return { ...heldIn(side.clusters.homeOf(input), object ?? input.object), input };
    }),
  );

  /** All that has each object, by its id. */
  public readonly on = memoize((side: Side): ReadonlyMap<string, Held[]> => {
    const deployed = [...side.deployers.values()].flatMap((deployer) => [...this.of(deployer).values()]);
    return groupBy([...deployed, ...this.inputsOf(side)], ({ id }) => id);
  });

  constructor({ base, head }: Sides) {
    const deployers = [...base.deployers.values(), ...head.deployers.values()];
    this.scopes = scopesDefinedBy(deployers.flatMap(({ outcome }) => outcome.objects));
  }

  public ofOutcome(owner: Deployer, { objects }: Outcome): HeldById {
    const deployed = asDeployed(objects, destinationNamespaceOf(owner.node), this.scopes);
    const all = deployed.map((object) => {
      const usualNamespace = argoKindOf(object) ? owner.surroundings.instance.namespace : '';
      return { ...heldIn(owner.destination, object, usualNamespace), owner };
    });
    return new Map(all.map((held) => [held.id, held]));
  }
}

function heldIn(cluster: string, object: JsonMap, usualNamespace: string = ''): Held {
  const written = identityIn(cluster, object);
  const identity = { ...written, namespace: written.namespace || usualNamespace };
  return { id: idOf(identity), identity, object };
}
