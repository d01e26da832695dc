import { Log } from './log';
import { API_VERSION } from '../core/manifest';
import { FoundObject, manifestFiles, readObjectFile, readSeparateObjects } from '../helm/manifest-reader';
import { messageOf } from '../util/errors';
import { readStream } from '../util/files';
import { getPath, JsonMap, KeyPath } from '../util/json';
import { MAX_MANIFEST_FILE_BYTES } from '../util/limits';
import { nearest } from '../util/suggest';
import { YamlError } from '../util/yaml/source';

export interface InputObject extends FoundObject {
  readonly file: string;
}

export const ARGO_KINDS = ['Application', 'ApplicationSet', 'AppProject'];

export function placeOf({ file, lineOf }: InputObject, at: KeyPath = []): string {
  return `${file}:${lineOf(at)}`;
}

export function isArgoKind({ object }: FoundObject, kind: string): boolean {
  return object.kind === kind && object.apiVersion === API_VERSION;
}

/**
 * The objects of each file, where `-` is standard input.
 *
 * A file that cannot be read is an error. So is an object that is meant for Argo CD and would never reach it.
 */
export async function* readInputs(paths: readonly string[], log: Log): AsyncGenerator<InputObject[]> {
  for (const path of new Set(paths.flatMap(manifestFiles))) {
    const file = path === '-' ? '<stdin>' : path;
    let found: FoundObject[];
    try {
      found =
        path === '-'
          ? readSeparateObjects(await readStream(process.stdin, MAX_MANIFEST_FILE_BYTES))
          : readObjectFile(path);
    } catch (error) {
      if (error instanceof YamlError) log.say('error', `${file}:${error.line}`, error.problem);
      else log.say('error', file, messageOf(error));
      continue;
    }
    yield found.flatMap((each) => {
      const input = { ...each, file };
      const slip = slipInType(input.object);
      if (slip) log.say('error', placeOf(input, [slip.key]), slip.problem);
      return slip ? [] : [input];
    });
  }
}

function slipInType(object: JsonMap): { key: string; problem: string } | undefined {
  const { apiVersion, kind } = object;
  if (kind === 'list' && Array.isArray(object.items)) {
    return { key: 'kind', problem: 'Kubernetes has no such kind; did you mean List?' };
  }
  if (apiVersion === API_VERSION) {
    if (kind == null) return { key: 'kind', problem: 'it has no kind; write one, such as "kind: Application"' };
    const meant = ARGO_KINDS.includes(String(kind)) ? undefined : meantKind(object, 2);
    return meant ? { key: 'kind', problem: `Argo CD has no such kind; did you mean ${meant}?` } : undefined;
  }
  const isMeant = ARGO_KINDS.includes(String(kind)) || (object.spec !== undefined && meantKind(object, 0));
  if (!isMeant) return undefined;
  if (apiVersion == null) {
    return { key: 'apiVersion', problem: `it has no apiVersion; write "apiVersion: ${API_VERSION}"` };
  }

  // Other projects have a kind named Application too, in groups of their own.
  const written = String(apiVersion);
  const isOurGroup = !written.includes('/') || nearest(written.split('/')[0], ['argoproj.io'], 3) !== undefined;
  return isOurGroup
    ? { key: 'apiVersion', problem: `Argo CD has only the apiVersion ${API_VERSION}; correct it` }
    : undefined;
}

/** Argo Rollouts and Workflows have kinds of their own in the group, so only a near miss or a telling spec counts. */
function meantKind(object: JsonMap, maxDistance: number): string | undefined {
  const has = (...path: string[]): boolean => getPath(object, path) !== undefined;
  const hasSource = has('spec', 'source', 'repoURL') || has('spec', 'sources');
  if (has('metadata', 'name') && has('spec', 'destination') && hasSource) return 'Application';
  return nearest(String(object.kind), ARGO_KINDS, maxDistance);
}
