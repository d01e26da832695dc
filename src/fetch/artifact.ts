/** An `oci://` source, as Argo CD's repo-server gets it. Helm pulls only charts, and only by their versions. */
import * as fs from 'fs';
import * as path from 'path';
import { gunzipSync } from 'zlib';
import * as tar from 'tar';
import { Fetched } from './fetched';
import { Descriptor, OciManifest, OciRepository } from './registry';
import { isVersionRange, newestInRange } from './revision';
import { Workspace } from './workspace';
import { bytes, quote } from '../util/errors';
import { MAX_CHART_BYTES } from '../util/limits';

const TAG_OR_DIGEST = /^(\w[\w.-]{0,127}|sha256:[\da-f]{64})$/;
const HELM_CONFIG = 'application/vnd.cncf.helm.config.v1+json';
const HELM_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

export async function pullArtifact(
  repository: OciRepository,
  revision: string,
  workspace: Workspace,
): Promise<Fetched> {
  const manifest = await resolve(repository, revision);
  const isChart = manifest.config?.mediaType === HELM_CONFIG;
  const layer = contentLayerOf(manifest, isChart);
  const archive = path.join(workspace.newFolder(), 'layer.tar');
  fs.writeFileSync(archive, decompressed(await repository.blob(layer.digest), layer));

  const root = workspace.newFolder();
  // A chart is packed inside a folder of its own name.
  tar.extract({ file: archive, cwd: root, strip: isChart ? 1 : 0, preserveOwner: false, sync: true });
  return { root, revision: manifest.digest };
}

async function resolve(repository: OciRepository, revision: string): Promise<OciManifest> {
  const named = TAG_OR_DIGEST.test(revision) ? await repository.manifest(revision) : undefined;
  if (named) return named;
  const tag = isVersionRange(revision) ? await newestTag(repository, revision) : revision;
  if (tag.includes('+')) {
    const fix = `write ${quote(tag.replaceAll('+', '_'))}, or use HelmChart.fromOci`;
    throw new Error(`Argo CD refuses ${quote(tag)} as an invalid tag; ${fix}`);
  }
  const found = tag === revision ? undefined : await repository.manifest(tag);
  if (!found) throw new Error('the registry has no such tag or digest');
  return found;
}

async function newestTag(repository: OciRepository, range: string): Promise<string> {
  const versions = (await repository.tags()).map((tag) => tag.replaceAll('_', '+'));
  const newest = newestInRange(range, versions);
  if (newest === undefined) throw new Error(`none of its ${versions.length} tags is in that range`);
  return newest;
}

function contentLayerOf({ layers = [] }: OciManifest, isChart: boolean): Descriptor {
  const content = layers.filter(({ mediaType }) =>
    isChart ? mediaType === HELM_LAYER : /tar([+.]gzip)?$/.test(mediaType),
  );
  if (content.length === 1) return content[0];
  throw new Error(`it has ${content.length} layers of files, and Argo CD takes exactly one; push them as one archive`);
}

function decompressed(content: Buffer, { mediaType }: Descriptor): Buffer {
  if (!mediaType.endsWith('gzip')) return content;
  try {
    return gunzipSync(content, { maxOutputLength: MAX_CHART_BYTES });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_BUFFER_TOO_LARGE') throw error;
    throw new Error(`it unpacks to more than ${bytes(MAX_CHART_BYTES)}, which is the limit`);
  }
}
