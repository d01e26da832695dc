/** Our files in a folder that has no record of them. Chart.yaml or main.tf bears our mark, and leads to the others. */
import * as fs from 'fs';
import * as path from 'path';
import { modulePathsIn } from '../../util/hcl';
import { readMarked } from '../../util/output/record';
import { Unrecorded } from '../../util/output/writer';

export function unrecordedChart(folder: string): Unrecorded | undefined {
  if (!readMarked(path.join(folder, 'Chart.yaml'))) return undefined;
  const textOf = (name: string): string => {
    const file = path.join(folder, name);
    return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  };
  const definitions = textOf('templates/crds.yaml').match(/(?<=\.Files\.Get ")definitions\/\w+\.json/g) ?? [];
  const files = ['Chart.yaml', ...definitions];
  if (definitions.length > 0) files.push('templates/crds.yaml');
  if (textOf('values.yaml').trim() === '{}') files.push('values.yaml');
  return { resources: [], files };
}

export function unrecordedModule(folder: string): Unrecorded | undefined {
  const main = readMarked(path.join(folder, 'main.tf'));
  // Either form manages this address, or lets it go.
  if (!main || !/^resource "helm_release" "crds"|from = helm_release\.crds$/m.test(main)) return undefined;
  const named = modulePathsIn(main);
  const chart = named.includes('chart') ? unrecordedChart(path.join(folder, 'chart')) : undefined;
  const chartFiles = chart?.files.map((name) => `chart/${name}`) ?? [];
  return { resources: [], files: ['main.tf', ...named, ...chartFiles] };
}
