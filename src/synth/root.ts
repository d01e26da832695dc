/** Finding one's way in a tree of constructs. */
import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';

/** The app's one value for a `sharedKey`. It is kept on the root, where every copy of this library finds it. */
export function onRoot<T>(construct: IConstruct, key: symbol, create: (root: IConstruct) => T): T {
  const root = rootOf(construct);
  const holder = root as unknown as Record<symbol, T | undefined>;
  return (holder[key] ??= create(root));
}

/** Quicker than `node.root`, which lists every scope. */
function rootOf(construct: IConstruct): IConstruct {
  return construct.node.scope ? rootOf(construct.node.scope) : construct;
}

export function nearestChart(construct: IConstruct | undefined): Chart | undefined {
  return construct === undefined || Chart.isChart(construct) ? construct : nearestChart(construct.node.scope);
}

export function constructAt(root: IConstruct, constructPath: string): IConstruct | undefined {
  return constructPath.split('/').reduce<IConstruct | undefined>((scope, id) => scope?.node.tryFindChild(id), root);
}

/** False once it, or a scope of it, has been removed from the tree. */
export function isAttached(construct: IConstruct): boolean {
  const { scope, id } = construct.node;
  return !scope || (scope.node.tryFindChild(id) === construct && isAttached(scope));
}
