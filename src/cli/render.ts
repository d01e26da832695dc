import * as fs from 'fs';
import * as path from 'path';
import { InputObject, isArgoKind, Log, placeOf, readInputs } from './inputs';
import { APPLICATION_SPEC, ApplicationSpec } from '../application/spec';
import { trackedName } from '../application/spec-checks';
import { ArgoInstance } from '../core/instance';
import { Manifest, NAMED_METADATA } from '../core/manifest';
import { namespaceProblem, objectNameProblem } from '../core/names';
import { writeValues } from '../helm/values-writer';
import { Renderer } from '../testing/renderer';
import { ArgoRenderOptions } from '../testing/testing';
import { DataError, messageOf } from '../util/errors';
import { GENERATED, listFiles, writeFiles } from '../util/files';
import { getPath, groupBy } from '../util/json';
import { required, struct } from '../util/shape';
import { readSpec } from '../util/shape-reader';

export interface RenderCommandOptions extends ArgoRenderOptions { readonly out?: string; readonly jobs: number; readonly argocdNamespace: string }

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
  const inputs = [...readInputs(paths, log)].flat();
  const sets = inputs.filter((input) => isArgoKind(input, 'ApplicationSet'));
  for (const set of sets) log.say('note', placeOf(set), `skipped the ApplicationSet ${getPath(set.object, ['metadata', 'name'])}, whose Applications only Argo CD can make`);
  const jobs = jobsOf(inputs, new ArgoInstance({ namespace: options.argocdNamespace }), log);
  if (jobs.length + sets.length + log.errors === 0) throw new Error('there is no Application in the input');

  const renderer = new Renderer(options);
  const counts = { rendered: 0, skipped: sets.length, failed: 0 };
  const queue = jobs.values();
  const work = async (): Promise<void> => {
    for (const job of queue) counts[await renderOne(job, renderer, options, log)]++;
  };
  await Promise.all(Array.from({ length: Math.min(options.jobs, jobs.length) }, work)).finally(() => renderer.dispose());

  const done = jobs.filter((job) => job.text !== undefined);
  if (options.out) writeOut(options.out, done);
  else for (const job of done) process.stdout.write(job.text!);
  console.error(`${counts.rendered} rendered, ${counts.skipped} skipped, ${counts.failed} failed`);
  return log.errors === 0;
}

async function renderOne(job: Job, renderer: Renderer, { strict }: RenderCommandOptions, log: Log): Promise<'rendered' | 'skipped' | 'failed'> {
  try {
    const { objects, skipped, unknownKeys, renderedCount } = await renderer.runner.runAsync(renderer.render(job.manifest, job.name));
    for (const message of skipped) log.say('note', job.where, message);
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
  const jobs = inputs.filter((input) => isArgoKind(input, 'Application')).flatMap((input): Job[] => {
    try {
      const manifest = readSpec<Manifest<ApplicationSpec>>(input.object, APPLICATION, [], () => {});
      const problem = objectNameProblem(manifest.metadata.name) ?? namespaceProblem(manifest.metadata.namespace ?? instance.namespace);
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
    const stems = same.map(({ input: { file } }) => path.basename(/^Application\./.test(path.basename(file)) ? path.dirname(file) : file).replace(/^\d{4}-|\..*/g, '').replace(/[^\w-]/g, ''));
    same.forEach((job, i) => job.file = `${stems[i] || 'input'}${stems.indexOf(stems[i]) < i ? `-${i + 1}` : ''}/${job.file}`);
  }
  return jobs.sort((a, b) => (a.file < b.file ? -1 : 1));
}

/** The file of an Application that is gone, or has failed, must not linger and hide that from a diff. */
function writeOut(folder: string, jobs: readonly Job[]): void {
  const head = `${GENERATED}\n# It is the output of "cdk8s-argocd render".\n`;
  const earlier = (fs.existsSync(folder) ? listFiles(folder) : []).filter((file) => file.endsWith('.yaml') && fs.readFileSync(file, 'utf8').startsWith(head));
  fs.mkdirSync(folder, { recursive: true });
  writeFiles(folder, Object.fromEntries(jobs.map((job) => [job.file, head + job.text])), earlier.map((file) => path.relative(folder, file)));
}
