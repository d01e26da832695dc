import * as fs from 'fs';
import * as path from 'path';
import { Command, CommanderError } from 'commander';
import { ImportOptions, runImport } from './import/command';
import { messageOf } from '../util/errors';

/** Exits with 0 on success, 1 if some input was at fault, and 2 if the command line was. */
export async function main(argv: readonly string[]): Promise<void> {
  const { version } = JSON.parse(fs.readFileSync(path.join(__dirname, '..', '..', 'package.json'), 'utf8')) as { version: string };
  const program = new Command('cdk8s-argocd').description('Tools for Argo CD configuration that is written with cdk8s').version(version).exitOverride();

  program.command('import')
    .description('Turn Applications, AppProjects and ApplicationSets into a cdk8s program')
    .argument('<paths...>', 'YAML or JSON files, folders of them, or - for standard input')
    .option('-o, --out <file>', 'write the program to this file, and not to standard output')
    .option('-f, --force', 'replace that file if it exists')
    .option('-k, --keep-going', 'write the program even if some objects are refused')
    .action((paths: string[], options: ImportOptions) => { process.exitCode = runImport(paths, options) ? 0 : 1; });

  // A reader such as `head` may stop early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (!(error instanceof CommanderError)) console.error(`error: ${messageOf(error)}`);
    process.exitCode = error instanceof CommanderError ? (error.exitCode && 2) : 1;
  }
}
