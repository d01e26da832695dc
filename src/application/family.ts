import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import type { ArgoApplication } from './application';
import { clusterOf, IN_CLUSTER } from './spec';
import { instanceOf, NO_INSTANCE } from '../core/instance';
import { ArgoResource } from '../core/resource';
import { Tree } from '../core/tree';
import { append, groupBy } from '../util/json';

/** Which Application deploys which construct, and so which objects meet in one Argo CD. */

const claims = new WeakMap<Chart, ArgoApplication[]>();

export function claim(chart: Chart, application: ArgoApplication): void {
  claims.set(chart, [...(claims.get(chart) ?? []), application]);
}

export function claimantsOf(chart: Chart): ArgoApplication[] {
  return (claims.get(chart) ?? []).filter(isAttached);
}

function isAttached(construct: IConstruct): boolean {
  const { scope, id } = construct.node;
  return !scope || (scope.node.tryFindChild(id) === construct && isAttached(scope));
}

/** The nearest Chart at or above this construct that an Application deploys. */
export function claimedChartOf(construct: IConstruct): Chart | undefined {
  for (let scope: IConstruct | undefined = construct; scope; scope = scope.node.scope) {
    if (claims.has(scope as Chart) && claimantsOf(scope as Chart).length > 0) return scope as Chart;
  }
  return undefined;
}

/** The Application that deploys this construct. */
export function parentOf(construct: IConstruct): ArgoApplication | undefined {
  const chart = claimedChartOf(construct);
  return chart && claimantsOf(chart)[0];
}

/** The construct's parent, that one's parent, and so on. A root that manages itself is listed once. */
export function ancestorsOf(construct: IConstruct): ArgoApplication[] {
  const ancestors = new Set<ArgoApplication>();
  for (let parent = parentOf(construct); parent && !ancestors.has(parent); parent = parentOf(parent)) {
    ancestors.add(parent);
  }
  return [...ancestors];
}

/** What applies this construct together with others: its parent or, with none, its Chart. */
export function batchOf(construct: IConstruct): IConstruct {
  return parentOf(construct) ?? Chart.of(construct);
}

/** How a construct gets to its cluster: the top of its tree, and each other cluster that it is handed on to, the last first. */
export function routeTo(construct: IConstruct): { root: IConstruct; hops: string[] } {
  const ancestors = ancestorsOf(construct).filter((ancestor) => ancestor !== construct);
  return { root: ancestors.at(-1) ?? construct, hops: ancestors.flatMap(hopOf) };
}

/** The cluster that an Application deploys to, unless that is the one that it is in. */
export function hopOf(application: ArgoApplication): string[] {
  return [clusterOf(application._manifest?.spec.destination ?? {})].filter((cluster) => cluster !== IN_CLUSTER);
}

const treeKeys = (): Map<string, object> => new Map();

/**
 * Two objects meet in one Argo CD if they share any of these: a Chart, an instance, or a cluster of one tree.
 */
export function realmsOf(resource: ArgoResource): object[] {
  const realms: object[] = [Chart.of(resource)];
  const instance = instanceOf(resource);
  if (instance !== NO_INSTANCE) realms.push(instance);

  const { root, hops } = routeTo(resource);
  const key = JSON.stringify([Chart.of(root).node.path, hops]);
  const keys = Tree.of(resource).memo(treeKeys);
  if (!keys.has(key)) keys.set(key, {});
  return [...realms, keys.get(key)!];
}

/** The groups of two or more items that have one key and meet in one Argo CD. */
export function clashes<T>(
  items: readonly T[],
  keyOf: (item: T) => string,
  resourceOf: (item: T) => ArgoResource,
): T[][] {
  const found: T[][] = [];
  for (const same of groupBy(items, keyOf).values()) {
    if (same.length < 2) continue;
    const byRealm = new Map<object, T[]>();
    for (const item of same) for (const realm of realmsOf(resourceOf(item))) append(byRealm, realm, item);
    const told = new Set<T>();
    for (const group of [...byRealm.values()].sort((a, b) => b.length - a.length)) {
      if (group.length < 2 || group.every((item) => told.has(item))) continue;
      group.forEach((item) => told.add(item));
      found.push(group);
    }
  }
  return found;
}
