import type { ArgoApplication } from './application';
import { clashes } from './family';
import { clusterOf, isHelmSource, SourceSpec, sourcesOf } from './spec';
import { ArgoDestination } from './spec-options';
import { ArgoCheck } from '../core/check';
import { paths, Report } from '../core/report';
import { ArgoResource } from '../core/resource';
import { Tree } from '../core/tree';
import { quote } from '../util/errors';
import { groupBy } from '../util/json';

export function checkDuplicates(tree: Tree, report: Report): void {
  const resources = tree.all(ArgoResource).filter((resource) => resource._manifest);
  const identity = ({ _manifest: manifest }: ArgoResource): string =>
    `${manifest!.kind}/${manifest!.metadata.namespace}/${manifest!.metadata.name}`;

  for (const group of clashes(resources, identity, (resource) => resource)) {
    const { kind, metadata } = group[0]._manifest!;
    report
      .onAll(group)
      .error(
        ArgoCheck.DUPLICATE_NAME,
        `the ${kind} ${quote(metadata.name)} is also defined by ${paths(group.slice(1))}, and the last applied would replace the others; give each a name of its own`,
        ['metadata', 'name'],
      );
  }
  checkReleases(resources.filter((resource) => resource._kind === 'Application') as ArgoApplication[], report);
}

function checkReleases(applications: readonly ArgoApplication[], report: Report): void {
  const releases: { application: ArgoApplication; source: SourceSpec; name: string; destination: ArgoDestination }[] =
    [];
  for (const application of applications) {
    const { metadata, spec } = application._manifest!;
    sourcesOf(spec).forEach(({ source }, i) => {
      if (!isHelmSource(source) && !application._options.sources?.[i]?._inputs) return;
      releases.push({
        application,
        source,
        name: source.helm?.releaseName ?? metadata.name,
        destination: spec.destination,
      });
    });
  }
  const placeOf = (destination: ArgoDestination): string =>
    `${quote(destination.namespace ?? '')} on ${clusterOf(destination)}`;
  const namesakes = [...groupBy(releases, ({ name }) => name).values()].filter(({ length }) => length > 1).flat();
  for (const group of clashes(
    namesakes,
    ({ name, destination }) => name + placeOf(destination),
    ({ application }) => application,
  )) {
    // The charts of one Application often share its name, and Applications of one name are reported already.
    const owners = [...new Set(group.map(({ application }) => application))];
    if (new Set(owners.map(({ name, namespace }) => `${namespace}/${name}`)).size < 2) continue;
    // Two charts under one release name make different objects, as a rule.
    const isOneChart = new Set(group.map(({ source }) => source.chart ?? source.path)).size < group.length;
    report
      .onAll(owners)
      [isOneChart ? 'error' : 'warn'](
        ArgoCheck.DUPLICATE_RELEASE,
        `the Helm release ${quote(group[0].name)} in ${placeOf(group[0].destination)} is also deployed by ${paths(owners.slice(1))}, and they would fight over its objects; set releaseName, or change a destination`,
        ['spec'],
      );
  }
}
