/** Runs the checks of manifests on all the Argo CD objects of a forest. */
import { RenderedForest } from './forest';
import { hasChildren, identityOf, Input, isSet, trackedNameOf, TreeNode, whereIsNode } from './node';
import { findingsOf, runChecks } from '../../checks/list';
import { slipInType } from '../../checks/type-slips';
import { unknownField } from '../../checks/unknown-fields';
import { ArgoCheck } from '../../model/check-names';
import { Batch, Origin } from '../../model/entry';
import { Finding, PlacedProblem } from '../../model/finding';
import { batchesByFile, inventoryOfObjects, PlacedObject } from '../../model/from-files';
import { Instance } from '../../model/instance';
import { JsonMap } from '../../util/json';
import { nameOf } from '../printed-objects';

export interface ForestCheckOptions {
  readonly instance: Instance;
  readonly disabledChecks?: readonly ArgoCheck[];
}

/** An object of the forest. */
interface Member {
  readonly object: JsonMap;
  readonly origin: Origin;
  readonly batch: Batch;
  readonly deploys?: Batch;
  /** The set that has generated it. */
  readonly set?: TreeNode;
}

/** @param forest Its inputs are from files. */
export function checkForest(
  forest: RenderedForest<Input>,
  { instance, disabledChecks }: ForestCheckOptions,
): Finding[] {
  const { trees, looseInputs } = forest;
  const batches = batchesByFile(looseInputs.map(({ origin }) => origin.file!));
  const asMember = ({ object, origin }: Input): Member => ({ object, origin, batch: batches.get(origin.file!)! });
  const members = [
    ...looseInputs.filter(({ object }) => !hasChildren(object)).map(asMember),
    ...trees.flatMap((nodes) => membersOf(nodes, asMember(nodes[0].root), forest, instance)),
  ];

  const setsByOrigin = new Map<Origin, string>();
  const placed = members.map(({ object, batch, deploys, set, ...member }): PlacedObject => {
    const origin = { ...member.origin, disabledChecks };
    if (set) setsByOrigin.set(origin, whereIsNode(set));
    return { object, origin, batch, instance, deploys: () => (deploys ? [deploys] : []) };
  });
  const unknownFields: PlacedProblem[] = [];
  const { inventory, findings: unread } = inventoryOfObjects(placed, {
    namespace: instance.namespace,
    onUnknownField: (origin, at, known) => unknownFields.push({ ...unknownField(at, known), origin }),
  });
  // A generated Application has them from its set's template.
  const written = unknownFields.filter(({ origin }) => !setsByOrigin.has(origin));
  const misspelt = [...placed.flatMap(slipsIn), ...findingsOf(ArgoCheck.VERSION, written)];
  return onceForEachSet([...unread, ...misspelt, ...runChecks(inventory)], setsByOrigin);
}

function slipsIn({ object, origin }: PlacedObject): Finding[] {
  const slip = slipInType(object);
  return slip ? [{ ...slip, origin }] : [];
}

/** What one Application deploys is a batch. What a set generates is in the batch of the set. */
function membersOf(
  nodes: readonly TreeNode[],
  root: Member,
  forest: RenderedForest<Input>,
  instance: Instance,
): Member[] {
  const batches = new Map<TreeNode | undefined, Batch>([[undefined, root.batch]]);
  for (const node of nodes) batches.set(node, isSet(node) ? batches.get(node.parent)! : { name: whereIsNode(node) });
  const unplaced = new Map(nodes.map((node) => [identityOf(node), node]));

  const members: Member[] = [];
  const add = (member: Member, identity: string): void => {
    const node = unplaced.get(identity);
    unplaced.delete(identity);
    // The node's own failure says why it cannot be read.
    if (node && !node.manifest) return;
    members.push({ ...member, deploys: node && !isSet(node) ? batches.get(node) : undefined });
  };
  for (const parent of nodes) {
    for (const object of forest.objectsOf(parent)) {
      const name = hasChildren(object) ? trackedNameOf(object, instance) : nameOf(object);
      const origin = { name: `${whereIsNode(parent)} > ${name}` };
      const member = { object, origin, batch: batches.get(parent)!, set: isSet(parent) ? parent : undefined };
      add(member, identityOf({ object, name, site: parent.outcome.destination }));
    }
  }
  // A root that deploys itself is there already.
  if (unplaced.has(identityOf(nodes[0]))) add(root, identityOf(nodes[0]));
  return members;
}

/** What is wrong with a set's template would be said for each of its Applications. */
function onceForEachSet(findings: readonly Finding[], setsByOrigin: ReadonlyMap<Origin, string>): Finding[] {
  const said = new Set<string>();
  return findings.filter(({ origin, cause }) => {
    const set = setsByOrigin.get(origin);
    if (set === undefined) return true;
    const isRepeat = said.has(`${set} ${cause}`);
    said.add(`${set} ${cause}`);
    return !isRepeat;
  });
}
