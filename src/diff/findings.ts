/** The faults of the working tree that a reviewer must hear of. */
import { isSteering, isUnchanged, Side, Sides } from './side';
import { explain, Finding, isError, isSwitchedOn } from '../model/finding';
import { findingOfFailure } from '../model/from-files';
import { checkForest, ForestCheckOptions } from '../render/tree/checks';
import { TreeNode, whereIsNode } from '../render/tree/node';
import { JsonMap } from '../util/json';

export function findingsOf(sides: Sides, options: ForestCheckOptions): Finding[] {
  const ofRendering = renderingFindingsOf(sides.head, sides, options);
  const failures = ofRendering.filter(isError);
  const others = [...ofRendering.filter((finding) => !isError(finding)), ...check(sides.head, options)];
  if (others.length === 0) return failures;

  const atBase = [...renderingFindingsOf(sides.base, sides, options), ...check(sides.base, options)];
  const known = new Set(atBase.map(keyOf));
  return [...failures, ...others.filter((finding) => !known.has(keyOf(finding)))];
}

function renderingFindingsOf(side: Side, sides: Sides, { disabledChecks }: ForestCheckOptions): Finding[] {
  return [...side.deployers.values()].flatMap(({ id, node, outcome }) => {
    const origin = { name: whereIsNode(node), disabledChecks };
    const problems = outcome.problems.map((problem) => ({ ...problem, origin }));
    const isTold = (finding: Finding): boolean =>
      isError(finding) || (isSwitchedOn(finding) && !isUnchanged(id, sides));
    return [...(outcome.failure ? [findingOfFailure(outcome.failure, origin)] : []), ...problems.filter(isTold)];
  });
}

/** The checks see only what is rendered whether Applications are skipped or not. */
function check({ forest }: Side, options: ForestCheckOptions): Finding[] {
  const isForArgoCd = (object: JsonMap): boolean =>
    isSteering(object) || String(object.apiVersion).startsWith('argoproj.io');
  const objectsOf = (node: TreeNode): JsonMap[] => forest.objectsOf(node).filter(isForArgoCd);
  return checkForest({ ...forest, objectsOf }, options);
}

/** Without line numbers, which any edit above shifts. */
function keyOf(finding: Finding): string {
  return `${finding.origin.name} ${explain(finding)}`.replace(/(?<=\.(ya?ml|json)):\d+/gi, '');
}
