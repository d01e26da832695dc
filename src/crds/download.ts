import * as path from 'path';
import { fileURLToPath } from 'url';
import { ArgoCrdKind, KINDS } from './definitions';
import { MAX_MANIFEST_FILE_BYTES } from '../helm/limits';
import { messageOf } from '../util/errors';
import { readText } from '../util/files';
import { execute, Runner, withoutCredentials } from '../util/steps';

export const UPSTREAM = 'https://raw.githubusercontent.com/argoproj/argo-cd';

// A construct cannot wait for a promise, so another process does the waiting.
const FETCH = `
const url = new URL(process.env.CRD_URL);
const headers = url.username ? { authorization: 'Basic ' + btoa(decodeURIComponent(url.username + ':' + url.password)) } : {};
url.username = url.password = '';
fetch(url, { headers }).then(async (response) => {
  if (!response.ok) throw new Error('the server answered ' + response.status);
  let size = 0;
  for await (const chunk of response.body) {
    if ((size += chunk.length) > ${MAX_MANIFEST_FILE_BYTES}) throw new Error('it is far bigger than any CRD');
    process.stdout.write(chunk);
  }
}).catch((error) => {
  console.error(error.cause?.message || error.cause?.code || error.message);
  process.exitCode = 1;
});`;

export const crdFileOf = (kind: ArgoCrdKind): string => `${kind.toLowerCase()}-crd.yaml`;

/** The text of a release's CRD files, in the order of `KINDS`, with line ends as upstream has them. */
export function downloadCrds(release: string, mirror: string, timeoutSeconds: number): string[] {
  return KINDS.map((kind) => {
    const relative = `${release}/manifests/crds/${crdFileOf(kind)}`;
    const isUrl = /^https?:\/\//.test(mirror);
    const place = isUrl ? `${mirror.replace(/\/+$/, '')}/${relative}` : path.join(mirror.startsWith('file:') ? fileURLToPath(mirror) : mirror, relative);
    try {
      const download = execute({ program: process.execPath, args: ['-e', FETCH], env: { CRD_URL: place, NODE_OPTIONS: '' } });
      const text = isUrl ? new Runner(timeoutSeconds).run(download) : readText(place, MAX_MANIFEST_FILE_BYTES);
      return text.replace(/^\ufeff/, '').replace(/\r\n/g, '\n');
    } catch (error) {
      const fix = /answered 404|^no such file/.test(messageOf(error))
        ? `check that Argo CD has a release ${release}${mirror === UPSTREAM ? '' : ', and that the mirror holds it'}`
        : 'with no network, give fromRelease a mirror, or use ArgoCrdSource.fromFiles or ArgoCrdSource.schemaless';
      throw new Error(withoutCredentials(`cannot get ${place}: ${messageOf(error)}; ${fix}`));
    }
  });
}
