import * as fs from 'fs';
import * as os from 'os';
import * as path from 'path';
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { ImportOptions, runImport } from './import/command';
import { printable } from './log';
import { RenderCommandOptions, runRender } from './render';
import { parseVersion } from '../core/version';
import { messageOf } from '../util/errors';
import { positive } from '../util/shape';

/** Exits with 0 on success, 1 if some input was at fault, and 2 if the command line was. */
export async function main(argv: readonly string[]): Promise<void> {
  const { version } = JSON.parse(fs.readFileSync(path.join(__dirname, '..', '..', 'package.json'), 'utf8')) as {
    version: string;
  };
  const program = new Command('cdk8s-argocd')
    .description('Tools for Argo CD configuration that is written with cdk8s')
    .version(version)
    .exitOverride();
  program.configureOutput({ outputError: (message, write) => write(printable(message)) });

  program
    .command('import')
    .description('Turn Applications, AppProjects and ApplicationSets into a cdk8s program')
    .argument('<paths...>', 'YAML or JSON files, folders of them, or - for standard input')
    .option('-o, --out <file>', 'write the program to this file, and not to standard output')
    .option('-f, --force', 'replace that file if it exists')
    .option('-k, --keep-going', 'write the program even if some objects are refused')
    .action(async (paths: string[], options: ImportOptions) => {
      process.exitCode = (await runImport(paths, options)) ? 0 : 1;
    });

  program
    .command('render')
    .description('Print what Argo CD would deploy for each Application of a synth output')
    .argument('<paths...>', 'YAML or JSON files, folders of them, or - for standard input')
    .option('-o, --out <folder>', 'write one file for each Application there, and nothing to standard output')
    .option('--strict', 'fail on a value that the chart does not know')
    .option(
      '--kube-version <version>',
      "the destination cluster's version (default: the one that Helm was built for)",
      kubernetesVersion,
    )
    .option(
      '--api-versions <list>',
      "the cluster's other APIs, split by commas; may be repeated",
      (list, earlier: string[] = []) => [...earlier, ...list.split(',')],
    )
    .option('--argocd-namespace <name>', 'the namespace that Argo CD runs in', 'argocd')
    .option('--helm-executable <program>', 'the Helm to run', 'helm')
    .option('--cache-dir <folder>', 'where charts are kept (default: cdk8s-argocd in $XDG_CACHE_HOME or ~/.cache)')
    .option('--timeout-seconds <n>', 'how long one run of Helm or git may take', count, 120)
    .option('-j, --jobs <n>', 'how many to render at a time', count, os.availableParallelism() + 1)
    .action(async (paths: string[], options: RenderCommandOptions) => {
      process.exitCode = (await runRender(paths, options)) ? 0 : 1;
    });

  // printResult reports these.
  process.stdout.on('error', () => {});
  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (!(error instanceof CommanderError)) console.error(printable(`error: ${messageOf(error)}`));
    process.exitCode = error instanceof CommanderError ? error.exitCode && 2 : 1;
  }
}

function count(text: string): number {
  if (!positive.accepts!(Number(text))) throw new InvalidArgumentError(`It must be ${positive.expected}.`);
  return Number(text);
}

function kubernetesVersion(text: string): string {
  if (!parseVersion(text)) throw new InvalidArgumentError('It must be a version such as 1.34.');
  return text;
}
