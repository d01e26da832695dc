/** The faults of the working tree that a reviewer must hear of. */
import { isSteering, isUnchanged, Side, Sides } from './side';
import { explain, Finding, isError, warningsUnderControls } from '../model/finding';
import { findingOfFailure } from '../model/from-files';
import { checkForest, ForestCheckOptions } from '../render/tree/checks';
import { TreeNode, whereIsNode } from '../render/tree/node';
import { PrintedBy, printedIn } from '../render/tree/rendered';
import { JsonMap } from '../util/json';

export function findingsOf(sides: Sides, options: ForestCheckOptions): Finding[] {
  const ofRendering = renderingFindingsOf(sides.head, sides, options);
  const failures = ofRendering.filter(isError);
  const others = [...ofRendering.filter((finding) => !isError(finding)), ...check(sides.head, sides, options)];
  if (others.length === 0) return failures;

  const atBase = [...renderingFindingsOf(sides.base, sides, options), ...check(sides.base, sides, options)];
  const known = new Set(atBase.map(keyOf));
  return [...failures, ...others.filter((finding) => !known.has(keyOf(finding)))];
}

function renderingFindingsOf(side: Side, sides: Sides, { controls }: ForestCheckOptions): Finding[] {
  return [...side.deployers.values()].flatMap(({ id, node, outcome }) => {
    const origin = { name: whereIsNode(node), controls: [controls] };
    const problems = warningsUnderControls(outcome.problems.map((problem) => ({ ...problem, origin })));
    const isTold = (finding: Finding): boolean => isError(finding) || !isUnchanged(id, sides);
    return [...(outcome.failure ? [findingOfFailure(outcome.failure, origin)] : []), ...problems.filter(isTold)];
  });
}

/** The checks see only what is rendered whether Applications are skipped or not. */
function check(side: Side, sides: Sides, options: ForestCheckOptions): Finding[] {
  const { forest } = side;
  const isForArgoCd = (object: JsonMap): boolean =>
    isSteering(object) || String(object.apiVersion).startsWith('argoproj.io');
  const objectsOf = (node: TreeNode): JsonMap[] => forest.objectsOf(node).filter(isForArgoCd);
  return checkForest({ ...forest, objectsOf }, { ...options, printedBy: printedOn(side, sides) });
}

function printedOn(side: Side, sides: Sides): PrintedBy {
  const deployers = new Map([...side.deployers.values()].map((deployer) => [deployer.node, deployer]));
  return (node) => {
    const deployer = deployers.get(node);
    if (!deployer || deployer.isPutOff) return undefined;
    const { objects, isWhole } = printedIn(deployer.outcome);
    // What is missing from an unchanged Application would be said only if it was not skipped.
    return { objects, isWhole: isWhole && !isUnchanged(deployer.id, sides) };
  };
}

/** Without line numbers and sizes, which an edit changes without adding a fault. */
function keyOf(finding: Finding): string {
  return `${finding.origin.name} ${explain(finding)}`.replace(/(?<=\.(ya?ml|json)):\d+|[\d,]+ bytes/gi, '');
}
