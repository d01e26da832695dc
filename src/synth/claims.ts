/** Which Application deploys which construct. An Application claims a Chart, and gets the Charts nested in it too. */
import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Cache, kept } from './cache';
import { isAttached } from './root';
import { ScopedList } from './scoped';
import { allConstructs } from './tree';
import { unique } from '../util/collections';

const CLAIMS = new ScopedList<IConstruct>('claims');
const CLAIMED = new ScopedList<Chart>('claimedCharts');

export function claim(chart: Chart, application: IConstruct): void {
  CLAIMS.add(chart, application);
  CLAIMED.add(application, chart);
}

function isClaimed(scope: IConstruct): boolean {
  return CLAIMS.on(scope)?.some(isAttached) ?? false;
}

/** The nearest Chart at or above this construct that an Application claims. */
export function claimedChartOf(construct: IConstruct): IConstruct | undefined {
  return construct.node.scopes.reverse().find(isClaimed);
}

/** The Application that deploys this construct. */
export function parentOf(construct: IConstruct): IConstruct | undefined {
  return CLAIMS.itemsFor(construct).find(isAttached);
}

/** The Charts that an Application claims, and those nested in them that have no claim of their own. */
export const chartsOf = kept('charts', (application: IConstruct): readonly Chart[] => {
  const claimed = CLAIMED.on(application);
  if (!claimed) return [];
  const find = (): Chart[] =>
    unique(claimed.filter(isAttached).flatMap((chart) => [chart, ...unclaimedChartsIn(chart)]));
  const pathsOfCharts = (charts: Chart[]): string[] => charts.map(({ node }) => node.path);

  const charts = find();
  // A new Chart does not tell us of itself.
  Cache.of(application).watch(() => pathsOfCharts(find()), pathsOfCharts(charts));
  return charts;
});

/** The Applications that claim a Chart. */
export function deployersIn(root: IConstruct): IConstruct[] {
  return allConstructs(root).filter((construct) => CLAIMED.on(construct));
}

function unclaimedChartsIn(scope: IConstruct): Chart[] {
  const charts: Chart[] = [];
  for (const child of scope.node.children) {
    if (isClaimed(child)) continue;
    if (Chart.isChart(child)) charts.push(child);
    charts.push(...unclaimedChartsIn(child));
  }
  return charts;
}
