import { subfolderFor } from './folder';
import { ApplicationSpec } from '../../model/fields/application';
import { findingOfFailure, originInFile } from '../../model/from-files';
import { Instance, trackedName } from '../../model/instance';
import { argoKindOf, Manifest } from '../../model/manifest';
import { namespaceProblem, objectNameProblem } from '../../model/names';
import { readManifest } from '../../model/reading';
import { groupBy } from '../../util/collections';
import { InputObject } from '../inputs';
import { Log } from '../log';

/** One Application to render. */
export interface RenderJob {
  readonly input: InputObject;
  readonly manifest: Manifest<ApplicationSpec>;
  readonly trackedName: string;
  /** Where it goes in the folder of `--out`. */
  readonly file: string;
}

/** In the order of their files' names, which neither the input's order nor cdk8s's number prefixes change. */
export function renderJobsOf(inputs: readonly InputObject[], instance: Instance, log: Log): RenderJob[] {
  const jobs: RenderJob[] = [];
  for (const input of inputs.filter(({ object }) => argoKindOf(object) === 'Application')) {
    try {
      jobs.push(jobOf(input, instance));
    } catch (failure) {
      log.report(findingOfFailure(failure, originInFile(input)));
    }
  }
  const byFile = groupBy(jobs, ({ file }) => file);
  const apart = [...byFile.values()].flatMap((same) => (same.length > 1 ? inSubfolders(same) : same));
  return apart.sort((a, b) => (a.file < b.file ? -1 : 1));
}

function jobOf(input: InputObject, instance: Instance): RenderJob {
  const manifest = readManifest<ApplicationSpec>(input.object);
  const { name, namespace = instance.namespace } = manifest.metadata;
  const problem = objectNameProblem(name) ?? namespaceProblem(namespace);
  if (problem) throw new Error(problem);
  const tracked = trackedName(manifest.metadata, instance);
  return { input, manifest, trackedName: tracked, file: `${tracked}.yaml` };
}

/** Dev and prod may both have a web. Each then goes in a folder that is named after its Chart. */
function inSubfolders(namesakes: readonly RenderJob[]): RenderJob[] {
  const names = namesakes.map(({ input }) => subfolderFor(input.file));
  return namesakes.map((job, index) => {
    const isRepeat = names.indexOf(names[index]) < index;
    const subfolder = isRepeat ? `${names[index]}-${index + 1}` : names[index];
    return { ...job, file: `${subfolder}/${job.file}` };
  });
}
