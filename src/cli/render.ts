import * as path from 'path';
import { InputObject, isArgoKind, placeOf, readInputs } from './inputs';
import { Log } from './log';
import { printResult } from './output';
import { subfolderFor, writeRenderFolder } from './render-folder';
import { APPLICATION_SPEC, ApplicationSpec } from '../application/spec';
import { trackedName } from '../application/spec-checks';
import { ArgoInstance } from '../core/instance';
import { Manifest, NAMED_METADATA } from '../core/manifest';
import { namespaceProblem, objectNameProblem } from '../core/names';
import { writeValues } from '../helm/values-writer';
import { Renderer } from '../testing/renderer';
import { ArgoRenderOptions } from '../testing/testing';
import { DataError, messageOf } from '../util/errors';
import { getPath, groupBy } from '../util/json';
import { required, struct } from '../util/shape';
import { readSpec } from '../util/shape-reader';

export interface RenderCommandOptions extends ArgoRenderOptions {
  readonly out?: string;
  readonly jobs: number;
  readonly argocdNamespace: string;
}

interface Job {
  readonly where: string;
  readonly input: InputObject;
  readonly manifest: Manifest<ApplicationSpec>;
  readonly name: string;
  file: string;
  text?: string;
}

const APPLICATION = struct({ metadata: required(NAMED_METADATA), spec: required(APPLICATION_SPEC) });

/** Whether every Application was rendered or skipped. */
export async function runRender(paths: readonly string[], options: RenderCommandOptions): Promise<boolean> {
  const log = new Log();
  const inputs: InputObject[] = [];
  for await (const objects of readInputs(paths, log)) inputs.push(...objects);
  const sets = inputs.filter((input) => isArgoKind(input, 'ApplicationSet'));
  for (const set of sets) {
    log.say(
      'note',
      placeOf(set),
      `skipped the ApplicationSet ${getPath(set.object, ['metadata', 'name'])}, whose Applications only Argo CD can make`,
    );
  }
  const jobs = jobsOf(inputs, new ArgoInstance({ namespace: options.argocdNamespace }), log);
  if (jobs.length + sets.length + log.errors === 0) throw new Error('there is no Application in the input');

  const counts = { rendered: 0, skipped: sets.length, failed: 0 };
  const queue = jobs.values();
  await Renderer.use(options, async (renderer) => {
    const work = async (): Promise<void> => {
      for (const job of queue) counts[await renderOne(job, renderer, options, log)]++;
    };
    await Promise.all(Array.from({ length: Math.min(options.jobs, jobs.length) }, work));
  });

  const done = jobs.filter((job) => job.text !== undefined);
  // A mistyped path must not empty the folder.
  const isInputLost = jobs.length === 0 && log.errors > 0;
  if (options.out && !isInputLost) {
    const subfolders = new Set(jobs.flatMap(({ input, file }) => [subfolderFor(input.file), path.dirname(file)]));
    writeRenderFolder(options.out, Object.fromEntries(done.map(({ file, text }) => [file, text!])), subfolders, log);
  } else {
    await printResult(done.map(({ text }) => text).join(''));
  }
  console.error(`${counts.rendered} rendered, ${counts.skipped} skipped, ${counts.failed} failed`);
  return log.errors === 0;
}

async function renderOne(
  job: Job,
  renderer: Renderer,
  { strict }: RenderCommandOptions,
  log: Log,
): Promise<'rendered' | 'skipped' | 'failed'> {
  try {
    const { objects, skipped, warnings, unknownKeys, renderedCount } = await renderer.render(job.manifest, job.name);
    for (const message of skipped) log.say('note', job.where, message);
    for (const message of warnings) log.say('warning', job.where, message);
    for (const message of unknownKeys) log.say(strict ? 'error' : 'warning', job.where, message);
    if (renderedCount === 0) return 'skipped';
    job.text = objects.map((object) => `---\n# Application: ${job.name}\n${writeValues(object)}`).join('');
    log.say('note', job.where, `rendered ${objects.length} object(s)`);
    return strict && unknownKeys.length > 0 ? 'failed' : 'rendered';
  } catch (error) {
    log.say('error', job.where, messageOf(error));
    return 'failed';
  }
}

/** In the order of their files' names, which neither the input's order nor cdk8s's number prefixes change. */
function jobsOf(inputs: readonly InputObject[], instance: ArgoInstance, log: Log): Job[] {
  const jobs = inputs
    .filter((input) => isArgoKind(input, 'Application'))
    .flatMap((input): Job[] => {
      try {
        const manifest = readSpec<Manifest<ApplicationSpec>>(input.object, APPLICATION, [], () => {});
        const problem =
          objectNameProblem(manifest.metadata.name) ??
          namespaceProblem(manifest.metadata.namespace ?? instance.namespace);
        if (problem) throw new Error(problem);
        const name = trackedName(manifest.metadata, instance);
        return [{ where: `${placeOf(input)}: ${name}`, input, manifest, name, file: `${name}.yaml` }];
      } catch (error) {
        log.say('error', placeOf(input, error instanceof DataError ? error.path : []), messageOf(error));
        return [];
      }
    });
  // Dev and prod may both have a web. Each then goes in a folder that is named after its Chart.
  for (const same of [...groupBy(jobs, ({ file }) => file).values()].filter(({ length }) => length > 1)) {
    const stems = same.map(({ input }) => subfolderFor(input.file));
    same.forEach((job, i) => (job.file = `${stems[i]}${stems.indexOf(stems[i]) < i ? `-${i + 1}` : ''}/${job.file}`));
  }
  return jobs.sort((a, b) => (a.file < b.file ? -1 : 1));
}
