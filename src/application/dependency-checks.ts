import type { ArgoApplication } from './application';
import { isArgoCd } from './cascade-checks';
import { batchOf } from './family';
import { sourcesOf } from './spec';
import { sortByDependencies, writtenWave } from './waves';
import { ArgoCheck } from '../core/check';
import { Report } from '../core/report';
import { ArgoResource } from '../core/resource';
import { Tree } from '../core/tree';
import { listed } from '../util/errors';
import { memoize } from '../util/memoize';

export const HEALTH_KEY = 'resource.customizations.health.argoproj.io_Application';

export function checkDependencies(tree: Tree, report: Report): void {
  const dependents = (tree.all(ArgoResource) as ArgoApplication[]).filter((resource) => resource._dependsOn?.size > 0);
  const { cycles } = sortByDependencies(dependents);
  for (const cycle of cycles) {
    const route = listed(
      [...cycle, cycle[0]].map((application) => application.node.path),
      ' -> ',
    );
    report.onAll(cycle).error(ArgoCheck.DEPENDENCY, `dependsOn makes a cycle, ${route}; remove one edge`);
  }

  const placeOf = memoize((each: ArgoApplication) => ({
    batch: batchOf(each),
    wave: each._manifest && writtenWave(each._manifest),
  }));
  for (const application of dependents) {
    const mine = placeOf(application);
    for (const dependency of application._dependsOn) {
      const theirs = placeOf(dependency);
      if (mine.batch === theirs.batch && mine.wave! > theirs.wave!) continue;
      const refuse = (problem: string): void =>
        report
          .on(application, dependency)
          .error(ArgoCheck.DEPENDENCY, `it depends on ${dependency.node.path}, ${problem}`);
      if (mine.batch !== theirs.batch) {
        refuse('but sync waves order only the children of one parent; put both in one Chart, or order their parents');
      } else if (cycles.length === 0 && mine.wave !== undefined && theirs.wave !== undefined) {
        refuse(
          `but its sync wave ${mine.wave} is not after that one's ${theirs.wave}; raise syncWave, or leave it out`,
        );
      }
    }
  }

  const first = dependents.find((application) =>
    tree.isOn({ check: ArgoCheck.ORDERING_SETTINGS, constructs: [application] }),
  );
  if (first && !(tree.all(ArgoResource) as ArgoApplication[]).some(installsHealthCheck)) {
    report
      .on(first)
      .warn(
        ArgoCheck.ORDERING_SETTINGS,
        'dependsOn orders Applications only if Argo CD has the health check of ArgoSettings; apply its chartValues or configMapPatches, and then switch this check off',
      );
  }
}

function installsHealthCheck({ _kind: kind, _manifest: manifest }: ArgoApplication): boolean {
  return (
    kind === 'Application' &&
    manifest !== undefined &&
    sourcesOf(manifest.spec).some(
      ({ source }) => isArgoCd(source) && JSON.stringify(source.helm ?? {}).includes(HEALTH_KEY),
    )
  );
}
