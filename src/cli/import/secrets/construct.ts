/** The Secret of a repository or a cluster as one of our constructs, whichever kind carries it. */
import { JsonPatch } from 'cdk8s';
import { NotExpressible, SecretContents } from './contents';
import { SecretProps } from './props';
import { carrierFor } from '../../../constructs/secrets/carriers';
import { ArgoCluster } from '../../../constructs/secrets/cluster';
import { ArgoRepository, ArgoRepositoryCredentials } from '../../../constructs/secrets/repository';
import { isOciRepository, OCI_SCHEME } from '../../../helm/chart';
import { isCarrier } from '../../../model/fields/carriers';
import { CLUSTER_DATA } from '../../../model/fields/cluster';
import { ArgoRepositoryType, CREDENTIALS_DATA, REPOSITORY_DATA } from '../../../model/fields/repository';
import { apiVersionOf, Manifest, withAdditions } from '../../../model/manifest';
import { readManifest } from '../../../model/reading';
import { contentsOf, isSecretType, SECRET_TYPE, SecretType } from '../../../model/secret';
import { quote } from '../../../util/errors';
import { getPath, isMap, Json, JsonMap, KeyPath, pointerTo } from '../../../util/json';
import { call, evaluate, Props, unlessEmpty } from '../code';
import { ConstructCall, ownMetadataOf } from '../constructs';
import { splitMetadata } from '../metadata';
import { Names } from '../names';
import { Patch } from '../trial';

const LABELS_AT = [[], ['spec', 'template'], ['spec', 'target', 'template']].map((at) => [...at, 'metadata', 'labels']);

/** For each place in a carrier, the fields that the constructs write themselves. */
const WRITTEN_FIELDS: readonly [KeyPath, string[]][] = [
  [[], ['apiVersion', 'kind', 'metadata', 'spec', 'data', 'stringData', 'status', 'sops']],
  [['spec'], ['secretStoreRef', 'data', 'target', 'encryptedData', 'template']],
  [
    ['spec', 'target'],
    ['name', 'template'],
  ],
  [
    ['spec', 'target', 'template'],
    ['metadata', 'data', 'mergePolicy'],
  ],
  [
    ['spec', 'template'],
    ['metadata', 'data'],
  ],
];

const CARRIER_SETTINGS = [
  'creationPolicy',
  'deletionPolicy',
  'engineVersion',
  'immutable',
  'refreshInterval',
  'refreshPolicy',
  'type',
];

export function isLabelledSecret(object: JsonMap): boolean {
  const isType = (label: Json | undefined): boolean => typeof label === 'string' && isSecretType(label);
  return isCarrier(object) && LABELS_AT.some((at) => isType(getPath(object, [...at, SECRET_TYPE])));
}

export function readSecret(object: JsonMap): Manifest {
  if (object.sops) throw new NotExpressible('it is encrypted with SOPS');
  return readManifest(object);
}

/** @param variables The names of the environment variables that are given out. */
export function constructForSecret(manifest: Manifest, id: string, variables: Names): ConstructCall {
  const { labels, annotations } = contentsOf(manifest);
  const { [SECRET_TYPE]: secretType, ...otherLabels } = labels;
  if (!isSecretType(secretType)) throw new NotExpressible("Argo CD's label does not reach its Secret");

  const suspect = Object.keys({ ...manifest.metadata.annotations, ...annotations }).find((key) =>
    /passw|token/i.test(key),
  );
  if (suspect) throw new NotExpressible(`its annotation ${quote(suspect)} may hold a secret`);

  const reader = new SecretProps(manifest.metadata.name, new SecretContents(manifest), variables);
  const { type, props } = constructOfType(secretType, reader);
  if (manifest.kind !== 'Secret' && reader.hidden.length > 0) throw new NotExpressible('it has a secret in plain text');
  if (carrierFor(evaluate(props)) !== manifest.kind) throw new NotExpressible('none of its keys is a secret');

  const { [SECRET_TYPE]: _, ...ownLabels } = manifest.metadata.labels ?? {};
  const ofSecret = { labels: unlessEmpty(otherLabels), annotations: withoutCopies(annotations, reader.hidden) };
  const ofCarrier = {
    labels: unlessEmpty(ownLabels),
    annotations: withoutCopies(manifest.metadata.annotations, reader.hidden),
  };
  // Only a cluster has props for those of its Secret alone.
  const hasOwnProps = secretType === 'cluster' && manifest.kind !== 'Secret';
  const merged = withAdditions({ ...manifest.metadata, ...ofCarrier }, hasOwnProps ? {} : ofSecret);
  const { name, namespace, ...others } = merged;
  const { metadata, options } = splitMetadata(others, { wave: true, others: false });
  return {
    type,
    id,
    props: {
      metadata: ownMetadataOf(id, { name, namespace, ...metadata }),
      ...props,
      ...(hasOwnProps && ofSecret),
      ...options,
    },
  };
}

function constructOfType(secretType: SecretType, reader: SecretProps): Omit<ConstructCall, 'id'> {
  if (secretType === 'cluster') {
    const props = reader.of(CLUSTER_DATA);
    if (!props.server || !props.name) throw new NotExpressible('it lacks the key "server" or "name"');
    return { type: ArgoCluster, props: { name: props.name, server: props.server, ...props } };
  }
  const isForPrefix = secretType.endsWith('creds');
  const props = reader.of(isForPrefix ? CREDENTIALS_DATA : REPOSITORY_DATA);
  return {
    type: isForPrefix ? ArgoRepositoryCredentials : ArgoRepository,
    props: { url: props.url, ...props, ...ociProps(props), write: secretType.includes('write') || undefined },
  };
}

/** For a Helm repository, the constructs would correct these two. */
function ociProps({ url, type, enableOci }: Props): Props {
  if (typeof url !== 'string') throw new NotExpressible('it lacks the key "url"');
  if (evaluate(type) !== ArgoRepositoryType.HELM) return {};
  if (OCI_SCHEME.test(url)) throw new NotExpressible('it is a Helm repository whose address starts with oci://');
  return isOciRepository(url) && !enableOci ? { enableOci: false } : {};
}

/** Some tools keep a copy of the whole object in an annotation. */
function withoutCopies(
  annotations: Record<string, string> = {},
  secrets: readonly string[],
): Record<string, string> | undefined {
  const forms = secrets.flatMap((text) => [JSON.stringify(text).slice(1, -1), Buffer.from(text).toString('base64')]);
  const isCopy = (value: string): boolean => value.startsWith('{') && forms.some((form) => value.includes(form));
  return unlessEmpty(Object.fromEntries(Object.entries(annotations).filter(([, value]) => !isCopy(value))));
}

/** For the carrier's settings that have no prop, such as refreshInterval. */
export function patchesForSecret(object: JsonMap): Patch[] {
  const additions = WRITTEN_FIELDS.flatMap(([at, written]) => {
    const holder = getPath(object, at);
    const others = Object.entries(isMap(holder) ? holder : {}).filter(([key]) => !written.includes(key));
    const meaningful = others.filter(([key, value]) => value !== null && !(key === 'type' && value === 'Opaque'));
    return meaningful.map(([key, value]) => {
      // A key that is indented wrongly may be a secret.
      if (!CARRIER_SETTINGS.includes(key)) throw new NotExpressible('it has a field that we do not know');
      return call(JsonPatch, 'add', pointerTo([...at, key]), value);
    });
  });
  const hasOurVersion = object.apiVersion === apiVersionOf(String(object.kind));
  const ofVersion = hasOurVersion ? [] : [call(JsonPatch, 'replace', '/apiVersion', object.apiVersion)];
  return [...ofVersion, ...additions].map((code) => ({ why: 'The construct has no prop for this setting.', code }));
}
