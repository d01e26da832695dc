import * as fs from 'fs';
import * as path from 'path';
import { gunzipSync } from 'zlib';
import { listFiles, pathFrom } from '../util/files';

/** The text files of a chart and of its subcharts, by their paths in the chart. */
export type ChartFiles = Map<string, string>;

/** What Helm itself allows a chart to unpack to. */
const MAX_CHART_BYTES = 100 * 1024 * 1024;

export function readChartFiles(folder: string): ChartFiles {
  const files: ChartFiles = new Map();
  const add = (name: string, content: Buffer): void => {
    if (!/(^|\/)charts\/[^/]+\.tgz$/.test(name)) return void files.set(name, content.toString('utf8'));
    for (const [inner, bytes] of untar(gunzipSync(content, { maxOutputLength: MAX_CHART_BYTES }))) {
      add(`${name}/${inner.replace(/^[^/]+\//, '')}`, bytes);
    }
  };
  for (const file of listFiles(folder).filter((each) => fs.lstatSync(each).isFile())) {
    add(pathFrom(folder, file), fs.readFileSync(file));
  }
  return files;
}

export function subchartFiles(files: ChartFiles): ChartFiles[] {
  const subcharts = new Map<string, ChartFiles>();
  for (const [name, text] of files) {
    const [, folder, inner] = /^charts\/([^/]+)\/(.+)/.exec(name) ?? [];
    if (folder) subcharts.set(folder, (subcharts.get(folder) ?? new Map()).set(inner, text));
  }
  return [...subcharts.values()];
}

function* untar(archive: Buffer): Generator<[string, Buffer]> {
  const field = (start: number, length: number): string =>
    archive.toString('utf8', start, start + length).replace(/\0[^]*/, '');
  let longName: string | undefined;
  for (let at = 0; at + 512 <= archive.length && archive[at] !== 0;) {
    const size = parseInt(field(at + 124, 12), 8) || 0;
    const content = archive.subarray(at + 512, at + 512 + size);
    if (['0', ''].includes(field(at + 156, 1))) {
      yield [longName ?? path.posix.join(field(at + 345, 155), field(at, 100)), content];
    }
    longName = field(at + 156, 1) === 'x' ? / path=(.*)/.exec(content.toString('utf8'))?.[1] : undefined;
    at += 512 + Math.ceil(size / 512) * 512;
  }
}
