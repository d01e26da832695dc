/** Ciphertexts that the Sealed Secrets controller cannot decrypt. */
import { between, PlacedProblems, Problems } from './check';
import { Entry } from '../model/entry';
import { SealedSecretSpec } from '../model/fields/carriers';
import { error, warning } from '../model/finding';
import { Inventory } from '../model/inventory';
import { PlacedSecret } from '../model/secret';
import { groupBy } from '../util/collections';

/** Base64 that starts with the length of an RSA key. */
const CIPHERTEXT = /^(A[QYgw]|BA)[A-Za-z0-9+/\r\n]*={0,2}\s*$/;
const LENGTH_BYTES = 2;
const TAG_BYTES = 16;

const FIX = 'give what "kubeseal --raw" prints';

export function* checkCiphertexts({ entry }: PlacedSecret): Problems {
  for (const [key, ciphertext] of ciphertextsOf(entry)) {
    const at = ['spec', 'encryptedData', key];
    if (!CIPHERTEXT.test(ciphertext)) {
      yield error(at, `${key} is not sealed, and may be the secret itself`, FIX);
    } else if (isCutShort(Buffer.from(ciphertext, 'base64'))) {
      yield warning(at, `the ciphertext of ${key} is cut short`, FIX);
    }
  }
}

function isCutShort(bytes: Buffer): boolean {
  return bytes.length < LENGTH_BYTES || bytes.length < LENGTH_BYTES + bytes.readUInt16BE() + TAG_BYTES;
}

export function* checkSharedCiphertexts({ secrets }: Inventory): PlacedProblems {
  const uses = secrets.flatMap(({ entry }) =>
    ciphertextsOf(entry).map(([key, ciphertext]) => ({ entry, key, ciphertext })),
  );
  for (const [ciphertext, [first, ...others]] of groupBy(uses, (use) => use.ciphertext)) {
    const other = others.find(({ entry }) => scopeOf(entry) !== scopeOf(first.entry));
    // What is no whole ciphertext is reported already.
    if (!other || isCutShort(Buffer.from(ciphertext, 'base64'))) continue;
    const fact = `${first.entry.origin.name} has the ciphertext of ${other.key} too`;
    const cause = `${fact}, but each is sealed for one name and namespace`;
    yield between([other.entry, first.entry], error(['spec', 'encryptedData', other.key], cause, 'seal it for each'));
  }
}

function ciphertextsOf({ manifest: { kind, spec } }: Entry): [string, string][] {
  return kind === 'SealedSecret' ? Object.entries((spec as SealedSecretSpec).encryptedData ?? {}) : [];
}

/** What a ciphertext is bound to. */
function scopeOf({ manifest }: Entry): string | undefined {
  const { name, namespace, annotations = {} } = manifest.metadata;
  if (annotations['sealedsecrets.bitnami.com/cluster-wide'] === 'true') return '';
  return annotations['sealedsecrets.bitnami.com/namespace-wide'] === 'true' ? namespace : `${namespace}/${name}`;
}
