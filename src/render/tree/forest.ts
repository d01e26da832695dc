/** All that some inputs deploy, to any depth. */
import { Knowledge, KnowledgeOptions } from './knowledge';
import { destinationNamespaceOf, hasChildren, Input, TreeNode } from './node';
import { chooseRoots, Forest } from './roots';
import { Walk, WalkTools } from './walk';
import { JsonMap } from '../../util/json';
import { memoize } from '../../util/memoize';
import { asDeployed, scopesDefinedBy } from '../deployed';

const MAX_WALKS = 10;

export interface RenderedForest<I extends Input> extends Forest<I> {
  /** What a node deploys, as Argo CD applies it. */
  objectsOf(node: TreeNode): JsonMap[];
  readonly knowledge: Knowledge;
}

/**
 * A tree can hold the clusters and the settings that its other branches need. So it is walked again until it shows
 * nothing new. The tools keep their results, so only what has changed is rendered again.
 */
export async function renderForest<I extends Input>(
  inputs: readonly I[],
  tools: WalkTools,
  options: KnowledgeOptions,
): Promise<RenderedForest<I>> {
  let roots = inputs.filter(({ object }) => hasChildren(object));
  let knowledge = new Knowledge(inputs, [], options);
  for (let walks = 0; walks < MAX_WALKS; walks++) {
    const walk = new Walk<I>(tools, knowledge);
    const forest = chooseRoots(await Promise.all(roots.map((root) => walk.from(root))), inputs);
    const learnt = new Knowledge(forest.looseInputs, forest.trees, options);

    roots = forest.looseInputs.filter(({ object }) => hasChildren(object));
    const isSettled = roots.length === forest.trees.length && learnt.agreesWith(knowledge, forest.trees.flat());
    if (isSettled) return { ...forest, objectsOf: deployerFor(forest), knowledge };
    knowledge = learnt;
  }
  throw new Error(`the clusters or settings in the tree still change after ${MAX_WALKS} rounds of rendering it`);
}

/** A CRD anywhere in the forest says whether its objects have a namespace. */
function deployerFor({ trees, looseInputs }: Forest<Input>): (node: TreeNode) => JsonMap[] {
  const deployed = trees.flat().flatMap(({ outcome }) => outcome.objects);
  const scopes = scopesDefinedBy([...looseInputs.map(({ object }) => object), ...deployed]);
  return memoize((node: TreeNode) => asDeployed(node.outcome.objects, destinationNamespaceOf(node), scopes));
}
