import { Chart } from 'cdk8s';
import type { ArgoAppOfApps } from './app-of-apps';
import { ArgoApplication } from '../application/application';
import { cascades, prunes } from '../application/cascade-checks';
import { ancestorsOf, claimantsOf, claimedChartOf, clashes, hopOf } from '../application/family';
import { ArgoCheck } from '../core/check';
import { paths, Report } from '../core/report';
import { Tree } from '../core/tree';

export function checkClaims(tree: Tree, report: Report): void {
  const claimants = new Set<ArgoApplication>();
  for (const chart of tree.all(Chart)) {
    claimantsOf(chart).forEach((application) => claimants.add(application));
    // One that manages itself meets every other that deploys it.
    const isShared =
      claimantsOf(chart).length > 1 && claimantsOf(chart).some((application) => claimedChartOf(application) === chart);
    for (const group of isShared
      ? [claimantsOf(chart)]
      : clashes(
          claimantsOf(chart),
          (each) => String(hopOf(each)),
          (each) => each,
        )) {
      report
        .onAll([...group, chart])
        .error(
          ArgoCheck.CHART_CLAIMED_TWICE,
          `the Chart ${chart.node.path} also goes to that cluster through ${paths(group.slice(1))}, and they would fight over its objects; give each Application a Chart`,
        );
    }
  }

  for (const application of claimants) {
    const line = ancestorsOf(application);
    if (!line.includes(application)) continue;
    const through = line.filter((each) => each !== application);
    const on = report.on(application, ...through);
    if (through.length > 0 || !(application as ArgoAppOfApps)._isSelfManaged) {
      on.error(
        ArgoCheck.SELF_MANAGEMENT,
        `it is among the objects that it deploys${through.length > 0 ? `, through ${paths(through)}` : ''}, so it could prune itself; move it to another Chart${through.length > 0 ? '' : ', or set selfManaged on an ArgoAppOfApps'}`,
      );
    } else if (hopOf(application).length > 0) {
      on.error(
        ArgoCheck.SELF_MANAGEMENT,
        'it manages itself but deploys to another cluster, where it would make a copy of itself; remove selfManaged',
      );
    } else if (cascades(application) && prunes(application)) {
      on.warn(
        ArgoCheck.SELF_MANAGEMENT,
        'it manages itself, prunes and has the cascade finalizer, so if it is ever renamed or moved it prunes itself, deletes its children and hangs; remove its deletionPolicy',
      );
    }
  }
}
