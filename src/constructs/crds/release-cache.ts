/**
 * The folder that users commit.
 * Format 1: `v1/<release>/` holds `<kind>-crd.json`, upstream's file as JSON, and `lock.json`,
 * which gives for each kind the SHA-256 of upstream's file and of that JSON. Every later release must keep reading it.
 */
import * as fs from 'fs';
import * as path from 'path';
import { ArgoCrdKind, Definition, definitionOf, KINDS } from './definitions';
import { crdFileOf, downloadCrds } from './download';
import { KNOWN_RELEASES } from './known-releases';
import { Problem, warning } from '../../model/finding';
import { sha256 } from '../../util/digest';
import { messageOf, within } from '../../util/errors';
import { Files, publishFolder, readText, writeFiles } from '../../util/files';
import { JsonMap } from '../../util/json';
import { MAX_MANIFEST_FILE_BYTES } from '../../util/limits';
import { readObjects } from '../../util/yaml/objects';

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

export function loadRelease(request: ReleaseRequest, warn: (problem: Problem) => void = () => {}): Definition[] {
  const folder = path.join(request.cacheDir, 'v1', request.release);
  const known = knownDigests(request.release);
  if (!fs.existsSync(folder)) {
    fill(folder, request, known);
    const cause = `Argo CD ${request.release} is newer than our table of digests, so its CRDs were not verified`;
    if (!known) warn(warning([], cause, `commit ${folder}, where they are now pinned`));
  }
  try {
    return read(folder, known);
  } catch (failure) {
    const fix = 'restore it from git, or delete that folder to fetch it again';
    throw new Error(`the cache ${folder} is damaged: ${messageOf(failure)}; ${fix}`);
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

function fill(folder: string, request: ReleaseRequest, known: readonly string[] | undefined): void {
  const { release, mirror, timeoutSeconds } = request;
  const downloads = downloadCrds(release, mirror, timeoutSeconds);
  const files: Files = {};
  const lock: Partial<Lock> = {};
  for (const [index, kind] of KINDS.entries()) {
    const download = downloads[index];
    const json = within(`${crdFileOf(kind)} of ${release}`, () => verifiedJsonOf(download, kind, known?.[index]));
    files[jsonFileOf(kind)] = `${json}\n`;
    lock[kind] = { upstream: sha256(download), json: sha256(json) };
  }
  files['lock.json'] = `${JSON.stringify(lock, null, 2)}\n`;
  publishFolder(folder, (draft) => writeFiles(draft, files));
}

function verifiedJsonOf(download: string, kind: ArgoCrdKind, knownDigest: string | undefined): string {
  if (knownDigest && sha256(download) !== knownDigest) {
    const cause = `it was cut short or altered: its SHA-256 is ${sha256(download)}, and upstream's is ${knownDigest}`;
    throw new Error(`${cause}; try again, or correct the mirror`);
  }
  const object = readObjects(download)[0]?.object;
  if (!object || definitionOf(object)?.kind !== kind) throw new Error(`it is not the ${kind} CRD; correct the mirror`);
  return JSON.stringify(object);
}
