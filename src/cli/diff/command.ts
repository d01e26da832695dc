/** `diff` */
import { Base, baseOf } from './base';
import { readSideInputs } from './inputs';
import { asJson } from './json';
import { asMarkdown } from './markdown';
import { DiffOptions, Failing } from './options';
import { withProgress } from './progress';
import { asText } from './text';
import { compare } from '../../diff/compare';
import { Report } from '../../diff/report';
import { workingTreeIn } from '../../fetch/review';
import { Workspace } from '../../fetch/workspace';
import { isError } from '../../model/finding';
import { toolMakerFor, ToolOptions, withWorkspace } from '../../render/tools';
import { hasChildren } from '../../render/tree/node';
import { Log } from '../log';
import { printResult } from '../output';
import { reportReadings } from '../readings';
import { controlsOf, instanceOf, toolOptionsOf } from '../tree-options';

/** It gives the exit code. */
export async function runDiff(paths: readonly string[], options: DiffOptions): Promise<number> {
  const log = new Log();
  const toolOptions = toolOptionsOf({ ...options, all: true }, paths);
  const report = await withWorkspace(options, async (workspace) => {
    const base = await baseOf(toolOptions.reviewed!, options, workspace, log);
    const branch = options.branch ?? base.branch;
    return reportOn(paths, options, { base, workspace, log, toolOptions: { ...toolOptions, branch } });
  });

  await printResult(format(report, options));
  log.reportAll(report.findings);
  if (log.errors > 0) return 1;

  const found = new Set<Failing>(report.changes.map(({ action }) => action));
  if (report.unknown.length > 0) found.add('unknown');
  if (report.changes.some(({ refused }) => refused.length > 0)) found.add('refused');
  const failing = (options.failOn ?? []).filter((each) => found.has(each));
  if (failing.length === 0) return 0;
  console.error(`failing, because --fail-on names ${failing.join(' and ')}`);
  return 3;
}

interface Run {
  readonly base: Base;
  readonly workspace: Workspace;
  readonly toolOptions: ToolOptions;
  readonly log: Log;
}

async function reportOn(
  paths: readonly string[],
  options: DiffOptions,
  { base, workspace, toolOptions, log }: Run,
): Promise<Report> {
  const inputs = await readSideInputs(paths, base);
  const hasTree = [...inputs.base, ...inputs.head].some(({ object }) => hasChildren(object));
  if (!hasTree && !inputs.findings.some(isError) && inputs.unknown.length === 0) {
    throw new Error('there is no Application or ApplicationSet in the input, on either side');
  }

  const toolsFor = toolMakerFor(toolOptions, workspace);
  const before = { inputs: inputs.base, tools: toolsFor(base.state) };
  const after = { inputs: inputs.head, tools: toolsFor(workingTreeIn(workspace)) };
  const report = await withProgress((onRendering) =>
    compare(before, after, {
      instance: instanceOf(options),
      settings: options.setting,
      controls: controlsOf(options),
      skips: options.skip,
      roots: base.roots,
      onRendering,
    }),
  );
  reportReadings(after.tools.fetcher.readings, toolOptions, log);
  return {
    ...report,
    unknown: [...base.unknown, ...inputs.unknown, ...report.unknown],
    findings: [...inputs.findings, ...report.findings],
  };
}

function format(report: Report, options: DiffOptions): string {
  if (options.format === 'json') return asJson(report);
  if (options.format === 'markdown') return asMarkdown(report, options.maxSize);
  return asText(report, process.stdout.isTTY && process.stdout.hasColors());
}
