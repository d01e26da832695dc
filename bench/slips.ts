import * as fs from 'fs';
import * as path from 'path';
import { readChartFiles } from '../src/helm/chart-files';
import { ChartKeys } from '../src/helm/chart-keys';
import { valuesAt } from '../src/helm/merge';
import { readLeniently } from '../src/helm/values-reader';
import { isMap, JsonMap } from '../src/util/json';
import { Random } from '../test/support/random';

const keyPaths = (values: JsonMap, at: string[] = []): string[][] =>
  Object.entries(values).flatMap(([key, value]) => [
    [...at, key],
    ...(isMap(value) ? keyPaths(value, [...at, key]) : []),
  ]);

function slipOf(key: string, random: Random): string {
  const i = random.below(key.length);
  const [before, here, next] = [key.slice(0, i), key[i], key[i + 1] ?? ''];
  const middles = [next, here + here + next, next + here, `x${next}`];
  return random.pick([...middles.map((middle) => before + middle + key.slice(i + 2)), key.toLowerCase(), `${key}s`]);
}

/** How well unknown values are found in the unpacked charts of the folder BENCH_CHARTS, which are not ours to keep here. */
export function slips(): void {
  const folder = process.env.BENCH_CHARTS;
  console.log(`\nSlips in values${folder ? '' : ': not measured, since BENCH_CHARTS names no folder of charts'}`);
  const random = new Random(1234);
  for (const name of folder ? fs.readdirSync(folder) : []) {
    const files = readChartFiles(path.join(folder!, name));
    const keys = ChartKeys.of(files)!;
    const examples = [...files]
      .filter(([file]) => /^(ci\/[^/]*|values-.*)\.yaml$/.test(file))
      .map(([, text]) => readLeniently(text)!);
    const groups = [[readLeniently(files.get('values.yaml'))!], examples];
    const found = groups.map((group) => {
      const all = group.flatMap((values) => keyPaths(values));
      const planted = random
        .times(300, () => random.pick(all))
        .map((at) => [at, [...at.slice(0, -1), slipOf(at.at(-1)!, random)]])
        .filter(([at, slip]) => slip.at(-1) && slip.at(-1) !== at.at(-1));
      return `${planted.filter(([, slip]) => keys.unknownIn(valuesAt(slip, 1)).length > 0).length}/${planted.length}`;
    });
    const alarms = groups.flat().flatMap((values) => keys.unknownIn(values)).length;
    console.log(
      `  ${name.padEnd(16)} ${alarms} false alarms in ${examples.length + 1} files; slips found in defaults ${found[0]}, in examples ${found[1]}`,
    );
  }
}
