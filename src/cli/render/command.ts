import * as path from 'path';
import { subfolderFor, writeRenderFolder } from './folder';
import { RenderJob, renderJobsOf } from './jobs';
import { writeValues } from '../../helm/values-writer';
import { isError } from '../../model/finding';
import { findingOfFailure } from '../../model/from-files';
import { instanceWith } from '../../model/instance';
import { argoKindOf } from '../../model/manifest';
import { Renderer } from '../../render/renderer';
import { RenderOptions } from '../../render/source-renderer';
import { getPath } from '../../util/json';
import { lineIn, readAllInputs } from '../inputs';
import { Log } from '../log';
import { printResult } from '../output';

export interface RenderCommandOptions extends RenderOptions {
  readonly out?: string;
  readonly jobs: number;
  readonly argocdNamespace: string;
}

type Outcome = 'rendered' | 'skipped' | 'failed';

interface Result {
  readonly outcome: Outcome;
  readonly text?: string;
}

/** Whether every Application was rendered or skipped. */
export async function runRender(paths: readonly string[], options: RenderCommandOptions): Promise<boolean> {
  const log = new Log();
  const inputs = await readAllInputs(paths, log);
  const sets = inputs.filter(({ object }) => argoKindOf(object) === 'ApplicationSet');
  for (const set of sets) {
    const name = getPath(set.object, ['metadata', 'name']);
    log.note(lineIn(set), `skipped the ApplicationSet ${name}, whose Applications only Argo CD can make`);
  }
  const jobs = renderJobsOf(inputs, instanceWith({ namespace: options.argocdNamespace }), log);
  if (jobs.length + sets.length + log.errors === 0) throw new Error('there is no Application in the input');

  const results = await Renderer.use(options, (renderer) =>
    mapInParallel(jobs, options.jobs, (job) => renderOne(job, renderer, log)),
  );
  await writeResults(jobs, results, options.out, log);

  const countOf = (wanted: Outcome): number => results.filter(({ outcome }) => outcome === wanted).length;
  const skipped = countOf('skipped') + sets.length;
  console.error(`${countOf('rendered')} rendered, ${skipped} skipped, ${countOf('failed')} failed`);
  return log.errors === 0;
}

async function renderOne({ manifest, trackedName, input }: RenderJob, renderer: Renderer, log: Log): Promise<Result> {
  const origin = { name: `${lineIn(input)}: ${trackedName}` };
  try {
    const { objects, problems, skipped, renderedCount } = await renderer.render(manifest, trackedName);
    for (const message of skipped) log.note(origin.name, message);
    for (const problem of problems) log.report({ ...problem, origin });
    if (renderedCount === 0) return { outcome: 'skipped' };

    log.note(origin.name, `rendered ${objects.length} object(s)`);
    const documents = objects.map((object) => `---\n# Application: ${trackedName}\n${writeValues(object)}`);
    return { outcome: problems.some(isError) ? 'failed' : 'rendered', text: documents.join('') };
  } catch (failure) {
    log.report(findingOfFailure(failure, origin));
    return { outcome: 'failed' };
  }
}

async function writeResults(
  jobs: readonly RenderJob[],
  results: readonly Result[],
  out: string | undefined,
  log: Log,
): Promise<void> {
  const written = results.flatMap(({ text }, index) => (text === undefined ? [] : [[jobs[index].file, text] as const]));
  if (!out) return printResult(written.map(([, text]) => text).join(''));

  // A mistyped path must not empty the folder.
  if (jobs.length === 0 && log.errors > 0) return;
  const subfolders = new Set(jobs.flatMap(({ input, file }) => [subfolderFor(input.file), path.dirname(file)]));
  writeRenderFolder(out, Object.fromEntries(written), subfolders, log);
}

/** With at most `limit` under way at a time. */
async function mapInParallel<T, R>(items: readonly T[], limit: number, map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await map(item);
  };
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, work));
  return results;
}
