/** The text of a Secret's key, in pieces, some of which are known only in the cluster. */
import { CERTIFICATE_FIELDS } from '../../model/fields/cluster';
import { ArgoSecretValue } from '../../model/fields/secret-value';
import { isMap } from '../../util/json';

/** How a value is written into its key: as it is, as a JSON string, or as a certificate in JSON. */
export type Encoding = 'raw' | 'json' | 'certificate';

/** A place for a secret value. */
export interface Slot {
  /** What it is called among the fetched or decrypted keys. */
  readonly key: string;
  readonly value: ArgoSecretValue;
  readonly encoding: Encoding;
}

export type FieldText = readonly (string | Slot)[];

const PEM_MARK = '-----BEGIN';

/** A field of Argo CD's, as one key of the Secret. */
export function asText(key: string, value: unknown): FieldText {
  if (value instanceof ArgoSecretValue) return [{ key, value, encoding: 'raw' }];
  return [Array.isArray(value) ? value.join(',') : String(value)];
}

/** A cluster's `config`, or a part of it at these keys, as JSON. */
export function asJson(value: unknown, at: readonly string[] = []): FieldText {
  const encoding = at[0] === 'tlsClientConfig' && CERTIFICATE_FIELDS.includes(at[1]) ? 'certificate' : 'json';
  if (value instanceof ArgoSecretValue) return [{ key: slotKeyAt(at), value, encoding }];
  if (typeof value === 'string') return [encode(value, encoding)];
  if (!isMap(value)) return [JSON.stringify(value)];

  const members = Object.keys(value)
    .sort()
    .flatMap((key) => [',', JSON.stringify(key), ':', ...asJson(value[key], [...at, key])]);
  return ['{', ...members.slice(1), '}'];
}

function slotKeyAt(at: readonly string[]): string {
  const [field, holder] = [...at].reverse();
  return holder === 'env' ? `env_${field}` : field;
}

/** What the Secret holds for a value that we know. `actionFor` does the same in the cluster. */
export function encode(text: string, encoding: Encoding): string {
  if (encoding === 'raw') return text;
  const isPem = encoding === 'certificate' && text.includes(PEM_MARK);
  return JSON.stringify(isPem ? Buffer.from(text).toString('base64') : text);
}

/** The Go template that fills a slot. */
export function actionFor({ key, encoding }: Slot): string {
  if (encoding === 'raw') return `{{ .${key} }}`;
  if (encoding === 'json') return `{{ .${key} | toJson }}`;
  return `{{ ternary (b64enc .${key}) .${key} (contains "${PEM_MARK}" .${key}) | toJson }}`;
}
