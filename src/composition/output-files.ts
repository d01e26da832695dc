/** Where cdk8s writes each Chart, and how a directory source finds it there. */
import { ApiObject, App, Chart, Names, YamlOutputType } from 'cdk8s';
import { IConstruct } from 'constructs';
import type { ArgoApplication } from '../application/application';
import { claimantsOf, claimedChartOf } from '../application/family';
import { escapeGlob } from '../core/glob';
import { nearestChart, Tree } from '../core/tree';
import { append, groupBy } from '../util/json';
import { memoize } from '../util/memoize';

export const labelOf = memoize((chart: Chart): string => Names.toDnsLabel(chart));

export const isFolderPerChart = (app: App): boolean =>
  app.yamlOutputType === YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE;

function chartsByApplication(tree: Tree): Map<ArgoApplication, Chart[]> {
  const charts = new Map<ArgoApplication, Chart[]>();
  for (const chart of tree.all(Chart)) {
    const claimed = claimedChartOf(chart);
    for (const application of claimed ? claimantsOf(claimed) : []) append(charts, application, chart);
  }
  return charts;
}

/** The Charts that an Application claims, and those nested in them that no other claims. */
export function chartsOf(application: ArgoApplication): Chart[] {
  return Tree.of(application).memo(chartsByApplication).get(application) ?? [];
}

const objectsByChart = (tree: Tree): Map<Chart, ApiObject[]> => groupBy(tree.all(ApiObject), (object) => object.chart);

export function objectsOf(chart: Chart): ApiObject[] {
  return Tree.of(chart).memo(objectsByChart).get(chart) ?? [];
}

/** Number prefixes come and go with any dependency in the app, so both forms are matched. `*name` would also match `admin-name`. */
export function directoryOf(app: App, charts: readonly Chart[]): { recurse: boolean; include: string } {
  const ending = (isFolderPerChart(app) ? '/*' : '') + escapeGlob(app.outputFileExtension);
  const names = [...new Set(charts.map(labelOf))]
    .sort()
    .flatMap((label) => [label + ending, `[0-9][0-9][0-9][0-9]-${label}${ending}`]);
  return { recurse: isFolderPerChart(app), include: `{${names.join(',')}}` };
}

/** In a folder for each Chart. */
export function fileNameOf(object: ApiObject, app: App): string {
  return `${object.kind}.${object.metadata.name}`.replace(/[^\w.-]/g, '') + app.outputFileExtension;
}

/** The name of each Chart's file or folder. cdk8s works these out only after validation, so this follows its steps. */
export function outputNames(tree: Tree): Map<Chart, string> {
  const charts = tree.all(Chart);
  const edges = new Map<IConstruct, Chart[]>();
  const link = (from: Chart | undefined, to: Chart | undefined): void => {
    if (from && to && from !== to) append(edges, from, to);
  };
  for (const chart of charts) {
    for (const other of [...chart.node.dependencies, ...chart.node.children]) {
      link(chart, Chart.isChart(other) ? other : undefined);
    }
  }
  for (const construct of tree.root.node.findAll()) {
    for (const other of construct.node.dependencies) link(nearestChart(construct), nearestChart(other));
  }
  if (edges.size === 0) return new Map(charts.map((chart) => [chart, labelOf(chart)]));

  const names = new Map<Chart, string>();
  const [seen, awaited] = [new Set<Chart>(), new Set([...edges.values()].flat())];
  const visit = (chart: Chart): void => {
    if (seen.has(chart)) return;
    seen.add(chart);
    edges.get(chart)?.forEach(visit);
    names.set(chart, `${String(names.size).padStart(4, '0')}-${labelOf(chart)}`);
  };
  charts.filter((chart) => !awaited.has(chart)).forEach(visit);
  return names;
}
