/** Reads the files of the input, which may be a whole repository. */
import * as fs from 'fs';
import * as path from 'path';
import { LeftOut } from './imported';
import { Messages } from './messages';
import { isChartFolder } from '../../helm/chart-folder';
import { whereIs } from '../../model/finding';
import { matchesGlob } from '../../model/glob';
import { actionsOf, isForHelm } from '../../model/go-template';
import { quote } from '../../util/errors';
import { isFolder, isInside, pathFrom, readText } from '../../util/files';
import { MAX_MANIFEST_FILE_BYTES } from '../../util/limits';
import { distinctFiles, InputFile, InputObject, mentionsArgoObject, readInputFile } from '../inputs';

/** Of Backstage and Jinja. */
const OTHER_TEMPLATES = /\$\{\{|\{%/;
const HOW_TO_RENDER = 'render it first, as in "helm template CHART > apps.yaml", and import that';

export interface ReadFiles {
  readonly objects: InputObject[];
  readonly leftOut: LeftOut[];
}

/** What is done with a file that was found in a folder. One that the user has named is always read. */
type Verdict = 'read' | 'foreign' | 'template' | 'unreadable';

export async function readFiles(
  paths: readonly string[],
  excluded: readonly string[],
  messages: Messages,
): Promise<ReadFiles> {
  const files: (InputFile & { name: string; verdict: Verdict })[] = [];
  for (const name of withoutExcluded(paths, excluded, messages)) {
    const file = await readInputFile(name);
    files.push({ ...file, name, verdict: paths.includes(name) ? 'read' : verdictOn(name, file) });
  }
  const judged = (verdict: Verdict): typeof files => files.filter((file) => file.verdict === verdict);
  const namesOf = (verdict: Verdict): string[] => judged(verdict).map(({ name }) => name);
  messages.noteEach(namesOf('foreign'), 'passed over, as a template or not valid YAML, with no Argo CD object');
  messages.noteEach(namesOf('template'), `a template of an Argo CD object is left out; ${HOW_TO_RENDER}`);

  const faults = judged('read').flatMap((file) => file.faults);
  const doubts = judged('unreadable').flatMap((file) => file.faults);
  for (const fault of faults) messages.report(fault);
  for (const doubt of doubts) {
    messages.report({ ...doubt, level: 'warning', cause: `what it holds is unknown: ${doubt.cause}` });
  }
  const leftOut = [
    ...judged('template').map(({ name }) => ({ where: name, what: 'a template', why: HOW_TO_RENDER })),
    ...[...faults, ...doubts].map((fault) => ({
      where: whereIs(fault),
      what: 'something that cannot be read',
      why: fault.cause,
    })),
  ];
  return { objects: judged('read').flatMap((file) => file.objects), leftOut };
}

function verdictOn(file: string, { faults, isBrokenYaml, isUnreadable }: InputFile): Verdict {
  if (isUnreadable) return fs.existsSync(file) && !isFolder(file) ? 'unreadable' : 'foreign';
  const isOfChart = isInTemplatesOfChart(file);
  if (faults.length === 0 && !isOfChart) return 'read';

  const text = readText(file, MAX_MANIFEST_FILE_BYTES);
  const hasActions = isOfChart ? text.includes('{{') : isBrokenYaml && isTemplate(text);
  if (!hasActions && !isBrokenYaml) return 'read';
  if (!mentionsArgoObject(text)) return 'foreign';
  return hasActions ? 'template' : 'read';
}

/** Braces alone do not tell, since an ApplicationSet has them too. */
function isTemplate(text: string): boolean {
  return actionsOf(text).some(isForHelm) || OTHER_TEMPLATES.test(text);
}

function isInTemplatesOfChart(file: string): boolean {
  const parts = path.resolve(file).split(path.sep);
  return parts.some((part, depth) => part === 'templates' && isChartFolder(parts.slice(0, depth).join(path.sep)));
}

function withoutExcluded(paths: readonly string[], globs: readonly string[], messages: Messages): string[] {
  const files = distinctFiles(paths);
  if (globs.length === 0) return files;
  const folders = ['.', ...paths.filter(isFolder)];
  const excluded = new Set<string>();
  for (const glob of globs) {
    const matches = files.filter((file) =>
      folders.some((folder) => isInside(folder, file) && isExcluded(glob, pathFrom(folder, file))),
    );
    if (matches.length === 0) messages.note('--exclude', `${quote(glob)} matches no file`);
    for (const file of matches) excluded.add(file);
  }
  return files.filter((file) => !excluded.has(file));
}

/** As in .gitignore, a glob may name a folder, and one with no slash is held against names at any depth. */
function isExcluded(given: string, file: string): boolean {
  const glob = given.replace(/\/$/, '');
  const parts = file.split('/');
  const subjects = glob.includes('/') ? parts.map((_, depth) => parts.slice(0, depth + 1).join('/')) : parts;
  const spellings = [glob.replace(/^\.?\//, ''), glob.replace(/^\*\*\//, '')];
  return subjects.some((subject) => spellings.some((spelling) => matchesGlob(spelling, subject, '/')));
}
