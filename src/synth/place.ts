/** Where a construct is, in the words of the model. */
import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { kept } from './cache';
import { Scoped, ScopedList } from './scoped';
import { Controls } from '../model/controls';
import { Origin, Place } from '../model/entry';
import { PlacedProblem, Problem } from '../model/finding';
import { DEFAULT_INSTANCE, Instance } from '../model/instance';
import { listed } from '../util/errors';

export const INSTANCES = new Scoped<Instance>('instance');
export const CONTROLS = new ScopedList<Controls>('controls');

export function instanceOf(construct: IConstruct): Instance {
  return INSTANCES.allFor(construct)[0] ?? DEFAULT_INSTANCE;
}

export const originOf = kept('origin', (construct: IConstruct): Origin => ({
  name: construct.node.path || 'the app',
  controls: CONTROLS.itemsFor(construct),
}));

export function placeOf(construct: IConstruct): Place {
  return { origin: originOf(construct), batch: originOf(Chart.of(construct)), instance: instanceOf(construct) };
}

/** A problem of the first of some constructs, which is about the others too. */
export function about(constructs: readonly IConstruct[], problem: Problem): PlacedProblem {
  const [origin, ...related] = constructs.map(originOf);
  return { ...problem, origin, related };
}

/** The paths of some constructs, for a message. */
export function pathsOf(constructs: readonly IConstruct[]): string {
  return listed(constructs.map(({ node }) => node.path));
}
