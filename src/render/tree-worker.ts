import { describeGap } from './gap';
import { RenderProblem } from './source-renderer';
import { ToolOptions, withTools } from './tools';
import { renderForest } from './tree/forest';
import { KnowledgeOptions } from './tree/knowledge';
import { lineageOf, TreeNode } from './tree/node';
import { serve } from '../fetch/worker';
import { messageOf } from '../util/errors';
import { JsonMap } from '../util/json';

export interface TreeRequest {
  readonly root: JsonMap;
  readonly knowledge: KnowledgeOptions;
  readonly options: ToolOptions;
}

/** Each message starts with the way from the root to the Application that it is about. */
export interface RenderedTree {
  readonly objects: JsonMap[];
  readonly problems: RenderProblem[];
  readonly unknown: string[];
  readonly failures: string[];
}

void serve(async ({ root, knowledge, options }: TreeRequest): Promise<RenderedTree> => {
  const input = { object: root, origin: { name: '' } };
  const forest = await withTools(options, (tools) => renderForest([input], tools, knowledge));
  const nodes = forest.trees.flat();
  return {
    objects: nodes.flatMap((node) => forest.objectsOf(node)),
    problems: nodes.flatMap((node) => node.outcome.problems.map((each) => ({ ...each, cause: at(node, each.cause) }))),
    unknown: nodes.flatMap((node) => node.outcome.unknown.map((gap) => at(node, describeGap(gap)))),
    failures: nodes.flatMap((node) => (node.outcome.failure ? [at(node, messageOf(node.outcome.failure))] : [])),
  };
});

function at(node: TreeNode, message: string): string {
  const [, ...names] = lineageOf(node).map(({ name }) => name);
  return names.length > 0 ? `${names.join(' > ')}: ${message}` : message;
}
