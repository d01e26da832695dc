/** An object that is both an input and deployed by another input counts once. */
import { isDeepStrictEqual } from 'util';
import { Input, namespaceOf, TreeNode } from './node';
import { append, groupBy } from '../../util/collections';
import { getPath, JsonMap } from '../../util/json';
import { typeOf } from '../deployed';

export interface Forest<I extends Input> {
  /** The nodes of each input that no other deploys. */
  readonly trees: TreeNode<I>[][];
  /** All the inputs that no other deploys, with those at the top of the trees. */
  readonly looseInputs: I[];
}

export function chooseRoots<I extends Input>(trees: readonly TreeNode<I>[][], inputs: readonly I[]): Forest<I> {
  const inputsByName = groupBy(inputs, ({ object }) => nameOf(object));
  const deployedByName = new Map<string, JsonMap[]>();

  /** Of several inputs with one name, as dev and prod have, only the content tells which one is deployed. */
  const isDeployed = ({ object }: I): boolean => {
    const deployed = (deployedByName.get(nameOf(object)) ?? []).filter((each) => mayShareNamespace(each, object));
    const namesakes = inputsByName.get(nameOf(object))!.filter((each) => mayShareNamespace(each.object, object));
    return deployed.some((each) => namesakes.length === 1 || isDeepStrictEqual(each, object));
  };

  const roots = new Set<I>();
  // A parent's tree is larger than its child's.
  for (const nodes of [...trees].sort((a, b) => b.length - a.length)) {
    const [{ root }] = nodes;
    if (isDeployed(root)) continue;
    roots.add(root);
    for (const object of nodes.flatMap(({ outcome }) => outcome.objects)) {
      if (inputsByName.has(nameOf(object))) append(deployedByName, nameOf(object), object);
    }
  }
  return {
    trees: trees.filter(([{ root }]) => roots.has(root)),
    looseInputs: inputs.filter((input) => roots.has(input) || !isDeployed(input)),
  };
}

function nameOf(object: JsonMap): string {
  return `${typeOf(object)} ${getPath(object, ['metadata', 'name'])}`;
}

function mayShareNamespace(a: JsonMap, b: JsonMap): boolean {
  const [ofA, ofB] = [namespaceOf(a), namespaceOf(b)];
  return !ofA || !ofB || ofA === ofB;
}
