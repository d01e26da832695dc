/** The folder of `render --out`. */
import * as fs from 'fs';
import * as path from 'path';
import { listFiles, pathFrom } from '../../util/files';
import { GENERATED, hasRecord, readMarked } from '../../util/output/record';
import { writeOutput } from '../../util/output/writer';
import { Log } from '../log';

const HEAD = `${GENERATED}\n# It is the output of "cdk8s-argocd render".\n`;

/** The subfolder for an Application whose name is not unique. It is named after the Chart that holds it. */
export function subfolderFor(inputFile: string): string {
  const isFilePerObject = path.basename(inputFile).startsWith('Application.');
  const name = path.basename(isFilePerObject ? path.dirname(inputFile) : inputFile);
  return name.replace(/^\d{4}-|\..*/g, '').replace(/[^\w-]/g, '') || 'input';
}

/**
 * The file of an Application that is gone, or has failed, is removed, since it would hide that from a diff.
 *
 * @param subfolders Those that this input could have.
 */
export function writeRenderFolder(
  folder: string,
  texts: Record<string, string>,
  subfolders: ReadonlySet<string>,
  log: Log,
): void {
  writeOutput(folder, {
    kind: 'rendering',
    constructs: [],
    resources: [],
    files: Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, HEAD + text])),
    findUnrecorded: () => ({ resources: [], files: unrecordedFiles(folder, subfolders, log) }),
  });
}

/** With no record, a subfolder may as well be the `--out` of another run. Only its name can tell. */
function unrecordedFiles(folder: string, subfolders: ReadonlySet<string>, log: Log): string[] {
  const all = fs.existsSync(folder) ? listFiles(folder, hasRecord) : [];
  const rendered = all.filter((file) => file.endsWith('.yaml') && readMarked(file)?.startsWith(HEAD));
  const names = rendered.map((file) => pathFrom(folder, file));
  const isOurs = (parent: string): boolean => parent === '.' || subfolders.has(parent);

  const parents = new Set(names.map((name) => path.dirname(name)));
  for (const parent of [...parents].filter((each) => !isOurs(each))) {
    log.note(path.join(folder, parent), 'it may be the output of another run, so it is left; delete it if it is not');
  }
  return names.filter((name) => isOurs(path.dirname(name)));
}
