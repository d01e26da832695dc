/** Where cdk8s writes each Chart. It works that out only after validation, so this follows its steps. */
import { ApiObject, App, Chart, Names, YamlOutputType } from 'cdk8s';
import { IConstruct } from 'constructs';
import { kept } from './cache';
import { nearestChart } from './root';
import { allConstructs, allOf } from './tree';
import { sortByDependencies } from '../model/waves';
import { append } from '../util/collections';
import { memoize } from '../util/memoize';

/** A Chart's file or folder, without a number prefix or an extension. */
export const labelOf = memoize((chart: Chart): string => Names.toDnsLabel(chart));

export function isFolderPerChart(app: App): boolean {
  return app.yamlOutputType === YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE;
}

/** In a folder for each Chart. */
export function fileNameOf(object: ApiObject, app: App): string {
  return `${object.kind}.${object.metadata.name}`.replace(/[^\w.-]/g, '') + app.outputFileExtension;
}

/** A Chart's file or folder, without an extension. */
export function outputNameOf(chart: Chart): string {
  const index = chartOrder(chart.node.root)?.get(chart);
  return index === undefined ? labelOf(chart) : `${String(index).padStart(4, '0')}-${labelOf(chart)}`;
}

/** Each Chart's number. cdk8s numbers them only if one depends on another. */
const chartOrder = kept('chartOrder', (root: IConstruct): Map<Chart, number> | undefined => {
  const dependencies = dependenciesOfCharts(root);
  if (dependencies.size === 0) return undefined;
  const awaited = new Set([...dependencies.values()].flat());
  const last = allOf(root, Chart).filter((chart) => !awaited.has(chart));
  const { order } = sortByDependencies(last, (chart) => dependencies.get(chart) ?? []);
  return new Map(order.map((chart, index) => [chart, index]));
});

function dependenciesOfCharts(root: IConstruct): Map<Chart, Chart[]> {
  const dependencies = new Map<Chart, Chart[]>();
  const link = (from: Chart | undefined, to: Chart | undefined): void => {
    if (from && to && from !== to) append(dependencies, from, to);
  };
  for (const chart of allOf(root, Chart)) {
    const others = [...chart.node.dependencies, ...chart.node.children];
    for (const other of others.filter(Chart.isChart)) link(chart, other);
  }
  for (const construct of allConstructs(root)) {
    for (const other of construct.node.dependencies) link(nearestChart(construct), nearestChart(other));
  }
  return dependencies;
}
