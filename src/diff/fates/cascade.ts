/** What becomes of the objects of an Application or a set that is deleted. Its spec at the base counts. */
import { Deployer } from '../deployer';
import { CRD_STAYS, deleted, Departure, Fate, orphan, prunable } from './fate';
import { CASCADE_FINALIZER, hasCascadeFinalizer } from '../../model/annotations';
import { JsonMap } from '../../util/json';
import { Held, Holdings } from '../holdings';
import { isCrd, ticked } from '../identity';
import { isFleeting, isKeptByHelm, policyOfSet, syncOptionOf } from '../marks';

/** How an Application or a set is deleted. */
type Deletion = Pick<Fate, 'how' | 'propagation'>;

export function deletedWith(owner: Deployer, deletion: Deletion, holdings: Holdings): Departure[] {
  const { how } = deletion;
  const isHeldBack = awaitsConfirmation(owner, holdings);
  const fateOf = (held: Held): Fate => {
    if (owner.isSet) return fateWithSet(owner, deletion);
    const name = ticked(owner.name);
    if (!cascades(owner)) return orphan(`${name} ${how} and has no cascade finalizer`);
    if (isCrd(held.identity)) return CRD_STAYS;
    const protection = protectionOf(held.object, owner);
    if (protection) return orphan(`it has ${protection}, and ${name} ${how}`);
    if (isHeldBack) return prunable(`${name} ${how}, and then waits for someone to confirm`);
    const propagation = finalizersOf(owner).includes(`${CASCADE_FINALIZER}/background`) ? 'background' : undefined;
    return { ...deleted(`is deleted with ${name}`, `${name} ${how} and has the cascade finalizer`), propagation };
  };
  return lastingObjectsOf(owner, holdings).map((held) => ({ held, fate: fateOf(held) }));
}

/** One such object holds back the others, and the Application itself. */
export function awaitsConfirmation(owner: Deployer, holdings: Holdings): boolean {
  const needsIt = ({ identity, object }: Held): boolean => {
    if (isCrd(identity) || protectionOf(object, owner)) return false;
    return ['Delete', 'Prune'].some((option) => syncOptionOf(option, object, owner) === 'confirm');
  };
  return cascades(owner) && lastingObjectsOf(owner, holdings).some(needsIt);
}

/** Without the Application itself, if it is one that deploys itself. */
export function lastingObjectsOf(owner: Deployer, holdings: Holdings): Held[] {
  return [...holdings.of(owner).values()].filter(({ id, object }) => id !== owner.id && !isFleeting(object));
}

function cascades({ isSet, node }: Deployer): boolean {
  return !isSet && hasCascadeFinalizer(node.manifest?.metadata ?? {});
}

function protectionOf(object: JsonMap, owner: Deployer): string | undefined {
  if (syncOptionOf('Delete', object, owner) === 'false') return 'Delete=false';
  return isKeptByHelm(object) ? 'helm.sh/resource-policy: keep' : undefined;
}

/** Kubernetes deletes a set's Applications with it, unless the set's controller lets go of them in time. */
function fateWithSet(set: Deployer, { how, propagation = 'foreground' }: Deletion): Fate {
  const name = ticked(set.name);
  const policy = policyOfSet(set);
  if (propagation === 'orphan') return orphan(`its set ${name} ${how} with PrunePropagationPolicy=orphan`);

  const isGoneAtOnce = propagation === 'background' && finalizersOf(set).length === 0;
  if (policy.deletes || isGoneAtOnce) return deleted(`is deleted with the set ${name}`, `its set ${name} ${how}`);

  const fate = orphan(`its set ${name} ${how} and has the policy ${ticked(policy.name)}`);
  const fix = 'to be sure, first give the set the cascade finalizer, and its parent PrunePropagationPolicy=background';
  const risk = `Kubernetes deletes it before the set's controller lets go of it; ${fix}`;
  return propagation === 'background' ? fate : { ...fate, risk };
}

function finalizersOf({ node }: Deployer): readonly string[] {
  return node.manifest?.metadata.finalizers ?? [];
}
