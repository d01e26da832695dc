import * as fs from 'fs';
import * as path from 'path';
import { choose } from './choosing';
import { readFiles } from './files';
import { ImportResult } from './imported';
import { Importer } from './importer';
import { Messages } from './messages';
import { noteLostComments, printProgram } from './program';
import { holdsProject, MAIN_FILE, writeProject } from './project/project';
import { warnOfPlainSecrets } from './secrets/environment';
import { commit } from '../../util/output/commit';
import { printResult } from '../output';

export interface ImportOptions {
  readonly out?: string;
  readonly outDir?: string;
  readonly pinCharts?: boolean;
  readonly secrets?: boolean;
  readonly exclude?: readonly string[];
  readonly force?: boolean;
  readonly keepGoing?: boolean;
  readonly verbose?: boolean;
}

/** Whether the input has no error. */
export async function runImport(paths: readonly string[], options: ImportOptions): Promise<boolean> {
  const { out, outDir, force, keepGoing } = options;
  const main = outDir === undefined ? out : path.join(outDir, MAIN_FILE);
  if (main && !force && fs.existsSync(main)) {
    const mayBeForced = outDir === undefined || holdsProject(outDir);
    throw new Error(`${main} exists; write somewhere else${mayBeForced ? ', or pass --force' : ''}`);
  }

  const messages = new Messages(options.verbose ?? false);
  const result = await importAll(paths, options, messages);
  if (outDir === undefined) noteLostComments(result.objects, messages);
  messages.print();

  const { errorCount } = messages;
  const size = result.objects.length;
  if (size === 0 && errorCount === 0) {
    throw new Error('there is no Application, AppProject or ApplicationSet in the input');
  }
  if (errorCount > 0 && (!keepGoing || size === 0)) {
    const hint = size > 0 ? ` With --keep-going, the other ${size} object(s) are.` : '';
    console.error(`Nothing was written, because of ${errorCount} error(s).${hint}`);
    return false;
  }

  if (outDir !== undefined) writeProject(outDir, result, options.pinCharts ?? false);
  else if (out) writeProgram(out, printProgram(result));
  else await printResult(printProgram(result));
  printSummary(result, main);
  return errorCount === 0;
}

async function importAll(paths: readonly string[], options: ImportOptions, messages: Messages): Promise<ImportResult> {
  const files = await readFiles(paths, options.exclude ?? [], messages);
  const choice = choose(files.objects, options.secrets ?? false, messages);
  const importer = new Importer(messages);
  for (const input of choice.chosen) importer.add(input);
  const result = importer.finish();
  warnOfPlainSecrets(result.objects, messages);
  return { ...result, leftOut: [...files.leftOut, ...result.leftOut, ...choice.leftOut] };
}

function writeProgram(out: string, code: string): void {
  // A link is written through, and a device such as /dev/stdout cannot be replaced.
  const isReplaceable = fs.lstatSync(out, { throwIfNoEntry: false })?.isFile() ?? true;
  if (isReplaceable) commit(path.dirname(out), { files: { [path.basename(out)]: code } });
  else fs.writeFileSync(out, code);
}

function printSummary({ objects, leftOut }: ImportResult, main: string | undefined): void {
  const imported = `${objects.length} object(s) imported${main ? ` to ${main}` : ''}.`;
  const danger = `${leftOut.length} thing(s) are marked LEFT OUT in it, which a parent that prunes would delete.`;
  if (leftOut.length > 0) console.error(`${imported} ${danger}`);
  else if (main) console.error(imported);
}
