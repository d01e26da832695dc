/** What keeps Argo CD from finding or reading a Secret. No message here shows a value that may be secret. */
import { Problems } from './check';
import { checkFeatures, Feature, newerFieldsOf } from './version';
import { configOf } from '../model/cluster';
import { CLUSTER_CONFIG_JSON, CLUSTER_DATA } from '../model/fields/cluster';
import { CREDENTIALS_DATA, REPOSITORY_DATA } from '../model/fields/repository';
import { error, Problem, warning } from '../model/finding';
import {
  isForPrefix,
  isSecretType,
  mayHave,
  PlacedSecret,
  placeOfKey,
  SECRET_TYPE,
  SECRET_TYPES,
  textOf,
} from '../model/secret';
import { quote } from '../util/errors';
import { getKey } from '../util/json';
import { fieldAt, flag, integer, Shape } from '../util/shape';
import { nearest } from '../util/suggest';

const BASE64 = /^([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;
const GO_BOOLEAN = /^(1|t|T|true|True|TRUE|0|f|F|false|False|FALSE)$/;

/** The first release that reads each of the newer types. */
const TYPES_SINCE: Record<string, string> = { 'repository-write': '2.14', 'repo-write-creds': '3.2' };

export function* checkSecret(secret: PlacedSecret): Problems {
  if (!isSecretType(secret.type)) {
    yield* checkLabel(secret);
    return;
  }
  const { instance, manifest } = secret.entry;
  const { namespace } = manifest.metadata;
  if (instance.isShared && namespace && namespace !== instance.namespace) {
    const cause = `Argo CD reads Secrets only in its own namespace, ${quote(instance.namespace)}`;
    yield warning(['metadata', 'namespace'], cause, 'remove metadata.namespace');
  }

  yield* checkEncoding(secret);
  const addressKey = secret.type === 'cluster' ? 'server' : 'url';
  if (!mayHave(secret, addressKey)) yield error([], `its Secret has no ${addressKey}`, 'give one');
  for (const key of secret.fields.keys()) {
    const field = fieldAt(shapeOfData(secret), key);
    const problem = field ? problemWithValue(secret, key, field) : problemWithKey(secret, key);
    if (problem) yield problem;
  }
}

function* checkEncoding(secret: PlacedSecret): Problems {
  for (const [key, encoded] of Object.entries(secret.entry.manifest.data ?? {})) {
    const isUnknown = textOf(secret, key) === undefined;
    if (isUnknown || BASE64.test(encoded.replace(/[\r\n]/g, ''))) continue;
    const cause = `the key ${quote(key)} of data is not base64, which Kubernetes refuses`;
    yield error(['data', key], cause, 'encode it, or move it to stringData');
  }
}

function* checkLabel({ entry, type, metadataAt }: PlacedSecret): Problems {
  const at = [...metadataAt, 'labels', SECRET_TYPE];
  const { manifest, instance, declared } = entry;
  if (type !== undefined) {
    // Argo CD has other types, for its generators.
    const meant = nearest(type, SECRET_TYPES);
    if (meant) yield { ...warning(at, `Argo CD ignores a Secret of the type ${quote(type)}`), meant: quote(meant) };
  } else if (manifest.metadata.labels?.[SECRET_TYPE]) {
    const cause = `the ${manifest.kind} has the label ${SECRET_TYPE}, but the Secret that it makes will not`;
    yield warning(at, cause, `move it to ${metadataAt.join('.')}.labels`);
  } else if (declared || manifest.metadata.namespace === instance.namespace) {
    const cause = `it looks like a repository or a cluster, but Argo CD ignores a Secret with no label ${SECRET_TYPE}`;
    yield warning(at, cause, 'add the label');
  }
}

function problemWithValue(secret: PlacedSecret, key: string, { accepts }: Shape): Problem | undefined {
  const text = textOf(secret, key);
  const at = placeOfKey(secret, key);
  if (text === undefined) return undefined;
  if (key === 'clusterResources') {
    const isPlain = ['true', 'false', ''].includes(text);
    return isPlain
      ? undefined
      : warning(at, 'Argo CD takes clusterResources for false unless it is "true"', 'write "true" or "false"');
  }
  if (accepts === flag.accepts && !GO_BOOLEAN.test(text)) {
    return error(at, `Argo CD cannot read ${key} as a boolean`, 'write "true" or "false"');
  }
  if (accepts === integer.accepts && !/^[-+]?\d+$/.test(text)) {
    // A cluster does without its shard.
    const level = secret.type === 'cluster' ? warning : error;
    return level(at, `Argo CD cannot read ${key} as a whole number`, 'correct it');
  }
  return undefined;
}

function problemWithKey(secret: PlacedSecret, key: string): Problem | undefined {
  const feedsTemplate = [...secret.fields.values()].some(({ template }) => template?.includes(key));
  if (feedsTemplate) return undefined;
  const ignored = warning(placeOfKey(secret, key), `Argo CD ignores the key ${quote(key)} here`);
  const meant = nearest(key, Object.keys(shapeOfData(secret).propsByKey!), key.length > 6 ? 2 : 1);
  if (meant) return { ...ignored, meant: quote(meant) };
  if (isForPrefix(secret) && fieldAt(REPOSITORY_DATA, key) && key !== 'name') {
    return { ...ignored, fix: 'set it on each repository' };
  }
  const belongsInConfig = secret.type === 'cluster' && fieldAt(CLUSTER_CONFIG_JSON, key);
  return belongsInConfig ? { ...ignored, fix: 'move it into config' } : undefined;
}

export function* checkSecretVersions(secret: PlacedSecret): Problems {
  const { instance } = secret.entry;
  if (instance.version === undefined || !isSecretType(secret.type)) return;
  const features: Feature[] = [];
  for (const [key, { at }] of secret.fields) {
    const release = fieldAt(shapeOfData(secret), key)?.since;
    if (release) features.push({ what: key, release, at });
  }
  const typeSince = getKey(TYPES_SINCE, secret.type);
  if (typeSince) features.push({ what: `the type ${secret.type}`, release: typeSince, at: secret.metadataAt });
  if (textOf(secret, 'type') === 'oci') {
    const fix = 'use ArgoRepositoryType.HELM for a registry of charts, or upgrade';
    features.push({ what: 'the type oci', release: '3.1', at: placeOfKey(secret, 'type'), fix });
  }

  const config = secret.type === 'cluster' ? configOf(secret) : undefined;
  const inConfig = typeof config === 'object' ? newerFieldsOf(config, CLUSTER_CONFIG_JSON, instance) : [];
  features.push(...inConfig.map((feature) => ({ ...feature, at: placeOfKey(secret, 'config') })));
  yield* checkFeatures(features, instance);
}

function shapeOfData(secret: PlacedSecret): Shape {
  if (secret.type === 'cluster') return CLUSTER_DATA;
  return isForPrefix(secret) ? CREDENTIALS_DATA : REPOSITORY_DATA;
}
