/** What an unpacked chart says of itself. */
import * as fs from 'fs';
import * as path from 'path';
import { readText } from '../util/files';
import { isMap, JsonMap } from '../util/json';
import { MAX_VALUES_FILE_BYTES } from '../util/limits';
import { readYaml } from '../util/yaml/reader';

export interface Dependency {
  readonly name: string;
  readonly repository?: string;
}

export function isChartFolder(folder: string): boolean {
  return fs.existsSync(path.join(folder, 'Chart.yaml'));
}

/** The map in a YAML file, or an empty one if the file is absent. */
export function readMapFile(folder: string, name: string): JsonMap {
  const file = path.join(folder, name);
  if (!fs.existsSync(file)) return {};
  const documents = readYaml(readText(file, MAX_VALUES_FILE_BYTES));
  return documents.map(({ data }) => data).find(isMap) ?? {};
}

export function dependenciesOf(chart: string): Dependency[] {
  const listed = readMapFile(chart, 'Chart.yaml').dependencies ?? readMapFile(chart, 'requirements.yaml').dependencies;
  return (listed ?? []) as unknown as Dependency[];
}

/** The folder of a `file://` dependency, from its chart. */
export function localFolderOf({ repository }: Dependency): string | undefined {
  return /^file:\/\/(.*)/.exec(repository ?? '')?.[1];
}

/** The dependencies that are not in the chart's `charts` folder. */
export function missingDependencies(chart: string): Dependency[] {
  const folder = path.join(chart, 'charts');
  const entries = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  const present = entries.map((entry) => {
    if (entry.endsWith('.tgz')) return entry.replace(/-v?\d+\.\d+\.\d+.*/, '');
    return readMapFile(path.join(folder, entry), 'Chart.yaml').name;
  });
  return dependenciesOf(chart).filter(({ name }) => !present.includes(name));
}
