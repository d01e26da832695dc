import * as fs from 'fs';
import * as path from 'path';
import { Jsonnet } from './jsonnet';
import { objectsInJson, objectsInYaml } from './manifest-file';
import { listingOf } from '../../fetch/listing';
import { ArgoCheck } from '../../model/check-names';
import { warning } from '../../model/finding';
import { matchesGlob } from '../../model/glob';
import { bytes, within } from '../../util/errors';
import { pathFrom, readText } from '../../util/files';
import { MAX_MANIFEST_FILE_BYTES } from '../../util/limits';
import { withListOpened } from '../printed-objects';
import { isEnabled } from '../settings';
import { RenderedSource, RenderProblem, SourceJob, SourceRenderer } from '../source-renderer';

const MANIFEST_FILE = /\.(yaml|yml|json|jsonnet)$/;
const SKIP_MARK = '+argocd:skip-file-rendering';
const DEFAULT_MAX_BYTES = 10_000_000;

/** Reads a folder of manifests as Argo CD's repo-server does. */
export class DirectoryRenderer implements SourceRenderer {
  constructor(private readonly jsonnet: Jsonnet) {}

  public async render(job: SourceJob): Promise<RenderedSource> {
    const rendered: RenderedSource[] = [];
    let size = 0;
    for (const file of filesOf(job)) {
      const name = pathFrom(job.fetched.root, file);
      const text = within(name, () => readText(file, MAX_MANIFEST_FILE_BYTES));
      if (text.includes(SKIP_MARK)) continue;
      if (!name.endsWith('.jsonnet')) {
        size += Buffer.byteLength(text);
        rendered.push(name.endsWith('.json') ? objectsInJson(text, name) : objectsInYaml(text, name));
      } else if (isEnabled('jsonnet', job.settings)) {
        rendered.push({ objects: await this.jsonnet.evaluate(file, job), problems: [] });
      }
    }
    return {
      objects: rendered.flatMap(({ objects }) => objects).flatMap(withListOpened),
      problems: [...rendered.flatMap(({ problems }) => problems), ...checkSize(size)],
    };
  }
}

function filesOf({ fetched, folder, source }: SourceJob): string[] {
  const { recurse, include, exclude } = source.directory ?? {};
  const isWanted = (name: string): boolean => {
    if (!MANIFEST_FILE.test(name) || (name.includes('/') && !recurse)) return false;
    if (exclude && matchesGlob(exclude, name)) return false;
    return !include || matchesGlob(include, name);
  };
  const prefix = pathFrom(fetched.root, folder).replace(/.$/, '$&/');
  const beneath = listingOf(fetched).files.filter((name) => name.startsWith(prefix));
  const wanted = beneath.filter((name) => isWanted(name.slice(prefix.length)));
  const files = wanted.map((name) => path.join(fetched.root, name));
  // A link that leads to no file is passed over.
  return files.filter((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
}

function checkSize(size: number): RenderProblem[] {
  if (size <= DEFAULT_MAX_BYTES) return [];
  const cause = `its files have ${bytes(size)}, and by default Argo CD refuses more than ${bytes(DEFAULT_MAX_BYTES)}`;
  const fix = 'split it, or raise reposerver.max.combined.directory.manifests.size';
  return [{ check: ArgoCheck.SOURCE, ...warning([], cause, fix) }];
}
