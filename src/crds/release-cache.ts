/**
 * The folder that users commit. Format 1: `v1/<release>/` holds `<kind>-crd.json`, upstream's file as JSON, and `lock.json`,
 * which gives for each kind the SHA-256 of upstream's file and of that JSON. Every later release must keep reading it.
 */
import * as fs from 'fs';
import * as path from 'path';
import { ArgoCrdKind, Definition, definitionOf, KINDS } from './definitions';
import { crdFileOf, downloadCrds } from './download';
import { KNOWN_RELEASES } from './known-releases';
import { readObjects } from '../helm/manifest-reader';
import { sha256 } from '../util/digest';
import { messageOf, within } from '../util/errors';
import { publishFolder, readText, writeFiles } from '../util/files';
import { JsonMap } from '../util/json';
import { MAX_MANIFEST_FILE_BYTES } from '../util/limits';

export interface ReleaseRequest {
  readonly release: string;
  readonly mirror: string;
  readonly cacheDir: string;
  readonly timeoutSeconds: number;
}

type Lock = Record<ArgoCrdKind, { upstream: string; json: string }>;

const jsonFileOf = (kind: ArgoCrdKind): string => crdFileOf(kind).replace('.yaml', '.json');

export function knownDigests(release: string): readonly string[] | undefined {
  const [, minor, patch] = /^v(\d+\.\d+)\.(\d+)$/.exec(release) ?? [];
  return KNOWN_RELEASES.find(
    ([known, first, last]) => known === minor && first <= Number(patch) && Number(patch) <= last,
  )?.[3];
}

export function loadRelease(request: ReleaseRequest): Definition[] {
  const folder = path.join(request.cacheDir, 'v1', request.release);
  if (!fs.existsSync(folder)) fill(folder, request);
  try {
    return read(folder, knownDigests(request.release));
  } catch (error) {
    throw new Error(
      `the cache ${folder} is damaged: ${messageOf(error)}; restore it from git, or delete that folder to fetch it again`,
    );
  }
}

function read(folder: string, known: readonly string[] | undefined): Definition[] {
  const parse = (name: string): unknown =>
    within(name, () => JSON.parse(readText(path.join(folder, name), MAX_MANIFEST_FILE_BYTES)));
  const lock = parse('lock.json') as Partial<Lock> | null;
  return KINDS.map((kind, i) => {
    const object = parse(jsonFileOf(kind)) as JsonMap;
    // Of the data and not of the bytes, so that a formatter or git's line ends do no harm.
    if (sha256(JSON.stringify(object)) !== lock?.[kind]?.json) {
      throw new Error(`${jsonFileOf(kind)} does not match lock.json`);
    }
    if (known && lock[kind].upstream !== known[i]) {
      throw new Error(`${jsonFileOf(kind)} was not made from upstream's file`);
    }
    return definitionOf(object)!;
  });
}

function fill(folder: string, { release, mirror, timeoutSeconds }: ReleaseRequest): void {
  const known = knownDigests(release);
  const files: Record<string, string> = {};
  const lock: Partial<Lock> = {};
  downloadCrds(release, mirror, timeoutSeconds).forEach((text, i) =>
    within(`${crdFileOf(KINDS[i])} of ${release}`, () => {
      const [kind, upstream] = [KINDS[i], sha256(text)];
      if (known && upstream !== known[i]) {
        throw new Error(
          `it was cut short or altered: its SHA-256 is ${upstream}, and upstream's is ${known[i]}; try again, or correct the mirror`,
        );
      }
      const object = readObjects(text)[0]?.object;
      if (!object || definitionOf(object)?.kind !== kind) {
        throw new Error(`it is not the ${kind} CRD; correct the mirror`);
      }
      files[jsonFileOf(kind)] = `${JSON.stringify(object)}\n`;
      lock[kind] = { upstream, json: sha256(JSON.stringify(object)) };
    }),
  );
  publishFolder(folder, (draft) => writeFiles(draft, { ...files, 'lock.json': `${JSON.stringify(lock, null, 2)}\n` }));
  if (!known) {
    console.warn(
      `Warning: Argo CD ${release} is newer than this library's table of digests, so its CRDs were not verified. They are now pinned in ${folder}; commit that folder.`,
    );
  }
}
