/** All the constructs of an app. */
import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { kept } from './cache';
import { onRoot } from './root';
import { Tracked } from './tracked';
import { groupBy } from '../util/collections';
import { sharedKey } from '../util/identity';

const ADDITIONS = sharedKey('additions');

function additionsTo(construct: IConstruct): Tracked<number> {
  return onRoot(construct, ADDITIONS, (root) => new Tracked(root, 0));
}

const constructsBeneath = kept('constructs', (root: IConstruct) => {
  return { additions: additionsTo(root).value, all: root.node.findAll() };
});

export function noteAddition(construct: IConstruct): void {
  additionsTo(construct).update((count) => count + 1);
}

/** Other libraries' constructs do not tell us when they come, and none does when it goes. */
export function noteOtherChanges(root: IConstruct): void {
  const known = allConstructs(root);
  const present = root.node.findAll();
  const isSame = known.length === present.length && known.every((construct, index) => construct === present[index]);
  if (!isSame) noteAddition(root);
}

/** Of the whole app that holds this one, in the tree's order. */
export function allConstructs(construct: IConstruct): readonly IConstruct[] {
  return constructsBeneath(construct.node.root).all;
}

export function allOf<T extends IConstruct>(construct: IConstruct, type: Function & { prototype: T }): T[] {
  return allConstructs(construct).filter((each): each is T => each instanceof type);
}

const objectsByChart = kept('objectsByChart', (root: IConstruct) =>
  groupBy(allOf(root, ApiObject), ({ chart }) => chart),
);

/** Those that are written to the Chart's own file. */
export function objectsOf(chart: Chart): readonly ApiObject[] {
  return objectsByChart(chart.node.root).get(chart) ?? [];
}
