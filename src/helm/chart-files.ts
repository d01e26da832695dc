import * as fs from 'fs';
import { gunzipSync } from 'zlib';
import { Parser } from 'tar';
import { listFiles, pathFrom } from '../util/files';
import { MAX_CHART_BYTES } from '../util/limits';

/** The text files of a chart and of its subcharts, by their paths in the chart. */
export type ChartFiles = Map<string, string>;

const PACKED_SUBCHART = /(^|\/)charts\/[^/]+\.tgz$/;

export function readChartFiles(folder: string): ChartFiles {
  const files: ChartFiles = new Map();
  for (const file of listFiles(folder)) {
    if (fs.lstatSync(file).isFile()) addChartFile(files, pathFrom(folder, file), fs.readFileSync(file));
  }
  return files;
}

/** A packed subchart adds the files in it. */
export function addChartFile(files: ChartFiles, name: string, content: Buffer): void {
  if (!PACKED_SUBCHART.test(name)) files.set(name, new TextDecoder().decode(content));
  else unpackChart(content).forEach((inner, innerName) => addChartFile(files, `${name}/${innerName}`, inner));
}

export function subchartFiles(files: ChartFiles): ChartFiles[] {
  const subcharts = new Map<string, ChartFiles>();
  for (const [name, content] of files) {
    const [, folder, inner] = /^charts\/([^/]+)\/(.+)/.exec(name) ?? [];
    if (!folder) continue;
    const subchart = subcharts.get(folder) ?? new Map();
    subcharts.set(folder, subchart.set(inner, content));
  }
  return [...subcharts.values()];
}

/** The files of a packaged chart, by their paths from its top folder. */
function unpackChart(archive: Buffer): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  const parser = new Parser({
    filter: (_name, entry) => 'type' in entry && entry.type === 'File',
    onReadEntry: (entry) => {
      const chunks: Buffer[] = [];
      entry.on('data', (chunk) => chunks.push(chunk));
      entry.on('end', () => files.set(entry.path.replace(/^[^/]+\//, ''), Buffer.concat(chunks)));
    },
  });
  parser.end(gunzipSync(archive, { maxOutputLength: MAX_CHART_BYTES }));
  return files;
}
