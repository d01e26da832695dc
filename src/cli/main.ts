import * as fs from 'fs';
import * as os from 'os';
import * as path from 'path';
import { Command, CommanderError, Option } from 'commander';
import { runCheck } from './check';
import { runImport } from './import/command';
import { printable } from './log';
import {
  argoVersion,
  checkNames,
  commaList,
  count,
  kubernetesVersion,
  namespaceName,
  registryNames,
  repositoryFolders,
  settingValues,
} from './option-values';
import type { RenderCommandOptions, TreeCommandOptions } from './tree-options';
import { ArgoTrackingMethod } from '../model/instance';
import { messageOf } from '../util/errors';

const PATHS = 'YAML or JSON files, folders of them, or - for standard input';

/** Exits with 0 on success, 1 if some input was at fault, and 2 if the command line was. */
export async function main(argv: readonly string[]): Promise<void> {
  const program = new Command('cdk8s-argocd')
    .description('Tools for Argo CD configuration that is written with cdk8s')
    .version(packageVersion())
    .exitOverride()
    .configureOutput({ outputError: (message, write) => write(printable(message)) });
  addCheck(program);
  addExpand(program);
  addImport(program);
  addRender(program);

  // printResult reports these.
  process.stdout.on('error', () => {});
  try {
    await program.parseAsync(argv);
  } catch (failure) {
    if (failure instanceof CommanderError) {
      process.exitCode = failure.exitCode === 0 ? 0 : 2;
    } else {
      console.error(printable(`error: ${messageOf(failure)}`));
      process.exitCode = 1;
    }
  }
}

function addCheck(program: Command): void {
  const tracking = new Option('--tracking-method <method>', 'how it tracks objects (default: as its version does)');
  program
    .command('check')
    .description('Run the checks of cdk8s synth on Applications, AppProjects and ApplicationSets in files')
    .argument('<paths...>', PATHS)
    .option('--argocd-version <version>', 'refuse the fields that this release lacks', argoVersion)
    .option('--argocd-namespace <name>', 'the namespace that Argo CD runs in', namespaceName, 'argocd')
    .addOption(tracking.choices(Object.values(ArgoTrackingMethod)))
    .option('-n, --namespace <name>', 'the namespace of objects that name none', namespaceName)
    .option('--disable <checks>', 'checks to switch off, split by commas; may be repeated', checkNames)
    .option('--strict', 'fail on a warning too')
    .action(exitingWith(runCheck));
}

function addImport(program: Command): void {
  program
    .command('import')
    .description('Turn Applications, AppProjects and ApplicationSets into a cdk8s program')
    .argument('<paths...>', PATHS)
    .option('-o, --out <file>', 'write the program to this file, and not to standard output')
    .option('-f, --force', 'replace that file if it exists')
    .option('-k, --keep-going', 'write the program even if some objects are refused')
    .action(exitingWith(runImport));
}

function addExpand(program: Command): void {
  const command = program
    .command('expand')
    .description('Print the Applications that each ApplicationSet generates')
    .argument('<paths...>', PATHS)
    .option('--strict', 'fail if something is unknown')
    .action(exitingWith(runExpand));
  for (const option of [...treeOptions(), ...toolOptions()]) command.addOption(option);
}

function addRender(program: Command): void {
  const disable = new Option('--disable <checks>', 'checks to switch off, split by commas; may be repeated');
  const onlyWithAll = [...treeOptions(), disable.argParser(checkNames)];
  const command = program
    .command('render')
    .description('Print what Argo CD would deploy for each Application in some YAML files')
    .argument('<paths...>', PATHS)
    .option('--all', 'render every kind of source, expand sets, and follow Applications that deploy Applications')
    .option('-o, --out <folder>', 'write one file for each Application there, and nothing to standard output')
    .option('--strict', 'fail on a value that the chart does not know, and with --all if something is unknown')
    .option(
      '--kube-version <version>',
      "the destination cluster's version (default: the one that Helm was built for)",
      kubernetesVersion,
    )
    .option('--api-versions <list>', "the cluster's other APIs, split by commas; may be repeated", commaList)
    .option('--plain-http-registries <hosts>', 'the OCI registries that have no TLS, split by commas', registryNames)
    .option('--cache-dir <folder>', 'where charts are kept (default: cdk8s-argocd in $XDG_CACHE_HOME or ~/.cache)')
    .option('-j, --jobs <n>', 'how many to render at a time', count, os.availableParallelism() + 1)
    .hook('preAction', () => {
      const stray = onlyWithAll.find((option) => command.getOptionValue(option.attributeName()) !== undefined);
      if (stray && !command.getOptionValue('all')) command.error(`error: option '${stray.long}' needs --all`);
    })
    .action(exitingWith(runRender));
  for (const option of toolOptions()) command.addOption(option);
  for (const option of onlyWithAll) command.addOption(option.helpGroup('With --all:'));
}

function toolOptions(): Option[] {
  return [
    new Option('--argocd-namespace <name>', 'the namespace that Argo CD runs in').default('argocd'),
    new Option('--helm-executable <program>', 'the Helm to run').default('helm'),
    new Option('--timeout-seconds <n>', 'how long one run of a program may take').argParser(count).default(120),
  ];
}

function treeOptions(): Option[] {
  const repo = new Option('--repo <url=folder>', 'read this repository from a folder; may be repeated');
  const setting = new Option('--setting <key=value>', 'a setting of Argo CD, such as kustomize.buildOptions');
  return [
    repo.argParser(repositoryFolders),
    new Option('--branch <name>', "the branch that the working tree stands for (default: the remote's, else main)"),
    new Option('--offline', 'fetch nothing; what is not in a folder or the cache is unknown'),
    new Option('--generator-results <file>', 'the results of generators that ask a service'),
    setting.argParser(settingValues),
    new Option('--argocd-version <version>', 'the release of Argo CD (default: 3.5)').argParser(argoVersion),
  ];
}

// The libraries that these two need take as long to load as the other commands take to run.
/* eslint-disable @typescript-eslint/no-require-imports */
function runExpand(paths: readonly string[], options: TreeCommandOptions): Promise<boolean> {
  return (require('./expand') as typeof import('./expand')).runExpand(paths, options);
}

function runRender(paths: readonly string[], options: RenderCommandOptions): Promise<boolean> {
  return (require('./render/command') as typeof import('./render/command')).runRender(paths, options);
}
/* eslint-enable @typescript-eslint/no-require-imports */

type Run<Options> = (paths: readonly string[], options: Options) => Promise<boolean>;

function exitingWith<Options>(run: Run<Options>): (paths: string[], options: Options) => Promise<void> {
  return async (paths, options) => {
    const hasSucceeded = await run(paths, options);
    process.exitCode = hasSucceeded ? 0 : 1;
  };
}

function packageVersion(): string {
  const file = path.join(__dirname, '..', '..', 'package.json');
  return (JSON.parse(fs.readFileSync(file, 'utf8')) as { version: string }).version;
}
