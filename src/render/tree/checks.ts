/** Runs the checks of manifests on all the Argo CD objects of a forest. */
import { RenderedForest } from './forest';
import { hasChildren, identityOf, Input, isSet, trackedNameOf, TreeNode, whereIsNode } from './node';
import { PrintedBy, printedIn, renderedIn } from './rendered';
import { findingsOf, runChecks } from '../../checks/list';
import { slipInType } from '../../checks/type-slips';
import { unknownField } from '../../checks/unknown-fields';
import { ArgoCheck } from '../../model/check-names';
import { Controls } from '../../model/controls';
import { Batch, Origin } from '../../model/entry';
import { Finding, PlacedProblem } from '../../model/finding';
import { batchesByFile, inventoryOfObjects, PlacedObject } from '../../model/from-files';
import { Instance } from '../../model/instance';
import { JsonMap } from '../../util/json';
import { nameOf } from '../printed-objects';

export interface ForestCheckOptions {
  readonly instance: Instance;
  readonly controls: Controls;
  /** By default, what each Application's outcome holds. */
  readonly printedBy?: PrintedBy;
}

/** An object of the forest. */
interface Member {
  readonly object: JsonMap;
  readonly origin: Origin;
  readonly batch: Batch;
  readonly deploys?: Batch;
  /** Of an Application or a set. */
  readonly node?: TreeNode;
  /** The set that has generated it. */
  readonly set?: TreeNode;
}

/** @param forest Its inputs are from files. */
export function checkForest(forest: RenderedForest<Input>, options: ForestCheckOptions): Finding[] {
  const { instance, controls, printedBy = ({ outcome }) => printedIn(outcome) } = options;
  const { trees, looseInputs } = forest;
  const batches = batchesByFile(looseInputs.map(({ origin }) => origin.file!));
  const asMember = ({ object, origin }: Input): Member => ({ object, origin, batch: batches.get(origin.file!)! });
  const members = [
    ...looseInputs.filter(({ object }) => !hasChildren(object)).map(asMember),
    ...trees.flatMap((nodes) => membersOf(nodes, asMember(nodes[0].root), forest, instance)),
  ];

  const setsByOrigin = new Map<Origin, string>();
  const rendered = renderedIn(forest, printedBy);
  const placed = members.map(({ object, batch, deploys, set, node, ...member }): PlacedObject => {
    const origin = { ...member.origin, controls: [controls] };
    if (set) setsByOrigin.set(origin, whereIsNode(set));
    return {
      object,
      origin,
      batch,
      instance,
      deploys: () => (deploys ? [deploys] : []),
      isExpanded: node && isSet(node) && printedIn(node.outcome).isWhole,
      rendered: node && rendered.get(node),
    };
  });
  const unknownFields: PlacedProblem[] = [];
  const { inventory, findings: unread } = inventoryOfObjects(placed, {
    namespace: instance.namespace,
    onUnknownField: (origin, at, known) => unknownFields.push({ ...unknownField(at, known), origin }),
  });
  // A generated Application has them from its set's template.
  const written = unknownFields.filter(({ origin }) => !setsByOrigin.has(origin));
  const misspelt = [...placed.flatMap(slipsIn), ...findingsOf(ArgoCheck.UNKNOWN_FIELD, written)];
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
    members.push({ ...member, node, deploys: node && !isSet(node) ? batches.get(node) : undefined });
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
