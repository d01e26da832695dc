import type { ArgoApplication } from './application';
import { batchOf } from './family';
import { sortByDependencies, writtenWave } from './waves';
import { ArgoCheck } from '../core/check';
import { Report } from '../core/report';
import { ArgoResource } from '../core/resource';
import { Tree } from '../core/tree';

export function checkDependencies(tree: Tree, report: Report): void {
  const dependents = (tree.all(ArgoResource) as ArgoApplication[]).filter((resource) => resource._dependsOn?.size > 0);
  const { cycles } = sortByDependencies(dependents);
  for (const cycle of cycles) {
    const route = [...cycle, cycle[0]].map((application) => application.node.path).join(' -> ');
    report.onAll(cycle).error(ArgoCheck.DEPENDENCY, `dependsOn makes a cycle, ${route}; remove one edge`);
  }

  for (const application of dependents) {
    const batch = batchOf(application);
    for (const dependency of application._dependsOn) {
      const [mine, theirs] = [application._manifest, dependency._manifest];
      const refuse = (problem: string): void => report.on(application, dependency).error(ArgoCheck.DEPENDENCY, `it depends on ${dependency.node.path}, ${problem}`);
      if (batchOf(dependency) !== batch) {
        refuse('but sync waves order only the children of one parent; put both in one Chart, or order their parents');
      } else if (cycles.length === 0 && mine && theirs && writtenWave(mine) <= writtenWave(theirs)) {
        refuse(`but its sync wave ${writtenWave(mine)} is not after that one's ${writtenWave(theirs)}; raise syncWave, or leave it out`);
      }
    }
  }

  const first = dependents.find((application) => tree.isOn({ check: ArgoCheck.ORDERING_SETTINGS, constructs: [application] }));
  if (first) {
    report.on(first).warn(ArgoCheck.ORDERING_SETTINGS, 'dependsOn orders Applications only if Argo CD has the health check of ArgoSettings; apply its chartValues or configMapPatches, and then switch this check off');
  }
}
