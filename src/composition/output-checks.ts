import * as fs from 'fs';
import * as path from 'path';
import { ApiObject, App, Chart, Lazy, Yaml, YamlOutputType } from 'cdk8s';
import { chartsOf, fileNameOf, isFolderPerChart, labelOf, objectsOf, outputNames } from './output-files';
import { ArgoApplication } from '../application/application';
import { ArgoCheck } from '../core/check';
import { survey } from '../core/object-checks';
import { paths, Report } from '../core/report';
import { ArgoResource } from '../core/resource';
import { Tree } from '../core/tree';
import { bytes, quote } from '../util/errors';
import { groupBy, isMap } from '../util/json';

/** The default of Argo CD's `reposerver.max.combined.directory.manifests.size`. */
const MAX_DIRECTORY_BYTES = 10_000_000;

const withoutPrefix = (name: string): string => name.replace(/^\d{4}-/, '');

/** Whether the synth output gives each Application its own objects, all of them and no others. */
export function checkOutput(tree: Tree, report: Report): void {
  const app = App.of(tree.root);
  const applications = tree.all(ArgoApplication).filter((application) => chartsOf(application).length > 0);
  if (applications.length === 0) return;

  if (!isFolderPerChart(app) && app.yamlOutputType !== YamlOutputType.FILE_PER_CHART) {
    return report
      .onAll(applications)
      .error(
        ArgoCheck.OUTPUT_LAYOUT,
        `YamlOutputType.${YamlOutputType[app.yamlOutputType]} mixes the objects of all Charts; use FILE_PER_CHART or FOLDER_PER_CHART_FILE_PER_RESOURCE`,
      );
  }
  if (!/\.ya?ml$/.test(app.outputFileExtension)) {
    return report
      .onAll(applications)
      .error(
        ArgoCheck.OUTPUT_LAYOUT,
        `Argo CD reads YAML only from files that end in .yaml or .yml, and outputFileExtension is ${quote(app.outputFileExtension)}; change it`,
      );
  }
  const alike = groupBy(tree.all(Chart), (chart) => withoutPrefix(labelOf(chart)));
  const existing = groupBy(fs.existsSync(app.outdir) ? fs.readdirSync(app.outdir) : [], withoutPrefix);

  for (const application of applications) {
    const charts = chartsOf(application);
    for (const chart of charts) {
      const twins =
        alike
          .get(labelOf(chart))
          ?.filter((other) => other !== chart && (labelOf(other) === labelOf(chart) || !charts.includes(other))) ?? [];
      if (twins.length > 0) {
        report
          .on(application, chart, ...twins)
          .error(
            ArgoCheck.OUTPUT_LAYOUT,
            `the output of ${paths([chart, ...twins])} cannot be told apart by name; give one of those Charts another id`,
          );
      }
      if (isFolderPerChart(app)) checkOverwrites(chart, app, report);
      const stale = staleFiles(
        chart,
        app,
        existing.get(labelOf(chart) + (isFolderPerChart(app) ? '' : app.outputFileExtension)) ?? [],
      );
      if (stale.length > 0) {
        report
          .on(application, chart)
          .error(
            ArgoCheck.STALE_OUTPUT,
            `it would also deploy what an earlier synth left in ${app.outdir}: ${stale.slice(0, 5).join(', ')}${stale.length > 5 ? ', …' : ''}; empty that folder, as "cdk8s synth" does`,
          );
      }
    }
    checkSize(charts.flatMap(objectsOf), report.on(application));
  }
}

function checkOverwrites(chart: Chart, app: App, report: Report): void {
  for (const [file, objects] of groupBy(objectsOf(chart), (object) => fileNameOf(object, app))) {
    if (objects.length > 1) {
      report
        .onAll(objects)
        .error(
          ArgoCheck.OUTPUT_LAYOUT,
          `it shares the file ${file} with ${paths(objects.slice(1))}, and only one would be written; put them in separate Charts, or use FILE_PER_CHART`,
        );
    }
  }
}

function staleFiles(chart: Chart, app: App, entries: readonly string[]): string[] {
  if (entries.length === 0) return [];
  const name = Tree.of(chart).memo(outputNames).get(chart);
  if (!isFolderPerChart(app)) return entries.filter((entry) => entry !== name + app.outputFileExtension);
  const fresh = new Set(objectsOf(chart).map((object) => `${name}/${fileNameOf(object, app)}`));
  return entries
    .flatMap((entry) => fs.readdirSync(path.join(app.outdir, entry)).map((file) => `${entry}/${file}`))
    .filter((file) => file.endsWith(app.outputFileExtension) && !fresh.has(file));
}

/** Writing everything twice would double the cost of a synth, so that is done only where a guess comes near the cap. */
function checkSize(objects: readonly ApiObject[], report: Report): void {
  const ours = ({ node: { scope } }: ApiObject): object | undefined =>
    scope instanceof ArgoResource ? (scope._manifest ?? {}) : undefined;
  // The bound allows six bytes for each character.
  const guessOf = (object: ApiObject): number =>
    ours(object) ? survey(ours(object)!).mostBytes / 4 : guessBytes((object as unknown as { props: object }).props, 0);
  const guess = objects.reduce((sum, object) => sum + guessOf(object), 0);
  if (guess < MAX_DIRECTORY_BYTES / 2) return;
  const size = objects.reduce(
    (sum, object) => sum + Buffer.byteLength(Yaml.stringify(ours(object) ?? object.toJson())) + '---\n'.length,
    0,
  );
  if (size > MAX_DIRECTORY_BYTES) {
    report.error(
      ArgoCheck.OUTPUT_SIZE,
      `its files have ${bytes(size)}, and Argo CD reads ${bytes(MAX_DIRECTORY_BYTES)} for one source; split the Chart between Applications`,
    );
  }
}

function guessBytes(given: unknown, depth: number): number {
  const value = given instanceof Lazy ? given.produce() : given;
  if (typeof value === 'string') return value.length;
  if (depth > 200 || !(Array.isArray(value) || isMap(value))) return 8;
  let size = 0;
  for (const key in value) {
    size += 2 * depth + key.length + 3 + guessBytes((value as Record<string, unknown>)[key], depth + 1);
  }
  return size;
}
