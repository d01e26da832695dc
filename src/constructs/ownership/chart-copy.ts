import * as fs from 'fs';
import * as path from 'path';
import { isChartFolder } from '../../helm/chart-folder';
import { Files, isInside, listFiles, pathFrom } from '../../util/files';
import { hasRecord, readMarked } from '../../util/output/record';

const TERRAFORM_STATE = /\.tfstate(\.|$)/;

/**
 * The files of a chart, for a module in the folder `output`.
 * Nothing that we or Terraform wrote there is among them.
 */
export function chartCopy(chart: string, output: string): Files {
  if (!isChartFolder(chart)) throw new Error(`${chart} has no Chart.yaml; correct localCopies`);
  if (fs.readdirSync(chart).some((name) => name.startsWith('.argocd-source'))) {
    throw new Error(
      `${chart} has an .argocd-source file, which only Argo CD reads; move its parameters to the Application`,
    );
  }
  if (isSameFolder(chart, output)) {
    const fix = 'write the module to another folder';
    throw new Error(`the chart is in ${output} itself, and its copy would become its own subchart; ${fix}`);
  }

  const isLeftOut = (folder: string): boolean => isSameFolder(folder, output) || isOurOutput(chart, folder);
  const files = [...listFiles(chart, isLeftOut), path.join(chart, '.helmignore')];
  const copied = files.filter((file) => fs.existsSync(file) && !TERRAFORM_STATE.test(path.basename(file)));
  return Object.fromEntries(copied.map((file) => [pathFrom(chart, file), fs.readFileSync(file)]));
}

export function isSameFolder(a: string, b: string): boolean {
  return fs.existsSync(a) && fs.existsSync(b) && fs.realpathSync(a) === fs.realpathSync(b);
}

function isOurOutput(chart: string, folder: string): boolean {
  // A chart of CRDs that we wrote may be meant as a subchart.
  if (isInside(path.join(chart, 'charts'), folder) && isChartFolder(folder)) return false;
  return hasRecord(folder) || ['main.tf', 'install.sh'].some((name) => readMarked(path.join(folder, name)));
}
