import * as fs from 'fs';
import * as path from 'path';
import { HelmIgnore } from './helmignore';
import { bytes } from '../../util/errors';
import { MAX_CHART_BYTES } from '../../util/limits';

const MAX_CHART_ENTRIES = 50_000;

export type LoadedFiles = Record<string, Buffer>;

/**
 * The files that Helm loads from a chart's folder: hidden ones too, and through symbolic links.
 *
 * @param isLeftOut Is asked of each file and folder that Helm would load, by its path.
 */
export function loadChartFiles(chart: string, isLeftOut: (place: string) => boolean = () => false): LoadedFiles {
  const helmIgnore = new HelmIgnore(chart);
  const files = new Map<string, Buffer>();
  let entries = 0;
  let size = 0;

  const loadFolder = (prefix: string, enclosing: readonly string[]): void => {
    const folder = path.join(chart, prefix);
    const real = fs.realpathSync(folder);
    if (enclosing.includes(real)) throw new Error(`${folder} is a link to a folder that holds it; remove the link`);

    for (const entry of fs.readdirSync(folder).sort()) {
      const name = prefix + entry;
      const place = path.join(chart, name);
      if (isLeftOut(place)) continue;
      const stat = fs.statSync(place, { throwIfNoEntry: false });
      if (helmIgnore.ignores(name, stat?.isDirectory() ?? false)) continue;
      if (!stat) throw new Error(`${place} is a link to nothing; correct it`);

      entries += 1;
      size += stat.isFile() ? stat.size : 0;
      refuseLargeChart(chart, entries, size);
      if (stat.isDirectory()) loadFolder(`${name}/`, [...enclosing, real]);
      else if (stat.isFile()) files.set(name, fs.readFileSync(place));
      else throw new Error(`${place} is neither a file nor a folder, which Helm refuses; list it in .helmignore`);
    }
  };
  loadFolder('', []);
  return Object.fromEntries(files);
}

function refuseLargeChart(chart: string, entries: number, size: number): void {
  if (entries <= MAX_CHART_ENTRIES && size <= MAX_CHART_BYTES) return;
  const limit = `${MAX_CHART_ENTRIES} files or ${bytes(MAX_CHART_BYTES)}`;
  throw new Error(`the chart in ${chart} has more than ${limit}; list what it does not need in .helmignore`);
}
