/** What a construct does before it joins the tree, so that a refusal leaves nothing behind. */
import { Construct } from 'constructs';
import { nearestChart } from './root';
import { Shape } from '../util/shape';
import { readProps } from '../util/shape-reader';

class Checked {
  constructor(public readonly props: object) {}
}

/** Props that a subclass has checked, for its base class to take as they are. */
export function checked<T extends object>(props: T): T {
  return new Checked(props) as T;
}

export function readConstructProps<T>(scope: Construct, id: string, props: T, shape: Shape): T {
  return props instanceof Checked ? (props.props as T) : readProps(pathOf(scope, id), props, shape);
}

/** The path that a construct will have. */
export function pathOf(scope: Construct, id: string): string {
  if (!Construct.isConstruct(scope)) throw new Error(`${id}: the first argument must be a construct, such as a Chart`);
  const scopePath = scope.node.path;
  return scopePath ? `${scopePath}/${id}` : id;
}

export function requireChart(scope: Construct, id: string): void {
  if (Construct.isConstruct(scope) && nearestChart(scope)) return;
  throw new Error(`${pathOf(scope, id)}: it must be inside a Chart; pass a Chart as its scope`);
}
