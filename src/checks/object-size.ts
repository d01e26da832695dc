import { Problems } from './check';
import { Entry } from '../model/entry';
import { ApplicationSpec } from '../model/fields/application';
import { error, warning } from '../model/finding';
import { Manifest } from '../model/manifest';
import { bytes } from '../util/errors';
import { MAX_ANNOTATION_BYTES, MAX_OBJECT_BYTES } from '../util/limits';

const FIX = 'move values to a HelmValueFile';
const DEFAULT_HISTORY = 10;

export function* checkObjectSize({ manifest }: Entry): Problems {
  const size = Buffer.byteLength(JSON.stringify(manifest));
  const copies = copiesInStatus(manifest);
  if (size < MAX_ANNOTATION_BYTES / 2 && size * (1 + copies) <= MAX_OBJECT_BYTES) return;
  const annotations = Object.entries(manifest.metadata.annotations ?? {}).flat();

  if (size > MAX_OBJECT_BYTES) {
    yield error([], `it has ${bytes(size)} and etcd stores ${bytes(MAX_OBJECT_BYTES)}`, FIX);
  } else if (Buffer.byteLength(annotations.join('')) > MAX_ANNOTATION_BYTES) {
    const cause = `its annotations have more than the ${bytes(MAX_ANNOTATION_BYTES)} that Kubernetes allows`;
    yield error(['metadata', 'annotations'], cause, 'shorten them');
  } else if (size > MAX_ANNOTATION_BYTES - 1024) {
    const cause = `it has ${bytes(size)} and client-side apply takes about ${bytes(MAX_ANNOTATION_BYTES)}`;
    yield warning([], cause, `apply it server-side, or ${FIX}`);
  } else if (size * (1 + copies) > MAX_OBJECT_BYTES) {
    const cause = `it has ${bytes(size)}, and with up to ${copies} copies in its status it outgrows etcd`;
    yield warning([], cause, `lower revisionHistoryLimit, or ${FIX}`);
  }
}

/** Argo CD copies an Application's sources into its status: twice, and once for each entry of its history. */
function copiesInStatus({ kind, spec }: Manifest): number {
  if (kind !== 'Application') return 0;
  return 2 + ((spec as ApplicationSpec).revisionHistoryLimit ?? DEFAULT_HISTORY);
}
