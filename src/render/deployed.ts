/** What Argo CD's controller makes of the objects that Helm has printed. */
import { getPath, isMap, JsonMap } from '../util/json';

const CLUSTER_SCOPED = new RegExp(
  `^(${[
    'Namespace',
    'Node',
    'PersistentVolume',
    'CustomResourceDefinition',
    'APIService',
    'StorageClass',
    'CSIDriver',
    'CSINode',
    'VolumeAttachment',
    'VolumeAttributesClass',
    'VolumeSnapshotClass',
    'PriorityClass',
    'RuntimeClass',
    'IngressClass',
    'GatewayClass',
    'DeviceClass',
    'ResourceSlice',
    'IPAddress',
    'ServiceCIDR',
    'FlowSchema',
    'PriorityLevelConfiguration',
    'PodSecurityPolicy',
    'CertificateSigningRequest',
    'Cluster[A-Z]\\w+',
    '(Mutating|Validating)(WebhookConfiguration|AdmissionPolicy|AdmissionPolicyBinding)',
  ].join('|')})$`,
);

const RUN_HOOKS = /\b(pre|post)-(install|upgrade|delete)\b|^crd-install$/;

const textAt = (object: JsonMap, ...path: string[]): string => String(getPath(object, path) ?? '');
const typeOf = (object: JsonMap): string =>
  `${textAt(object, 'kind')}.${textAt(object, 'apiVersion').replace(/\/?[^/]*$/, '')}`;

/** Argo CD has no counterpart of Helm's tests and rollback hooks, and passes over them. */
function isApplied(object: JsonMap): boolean {
  const [argo, helm] = ['argocd.argoproj.io/hook', 'helm.sh/hook'].map((key) =>
    textAt(object, 'metadata', 'annotations', key),
  );
  return argo ? argo !== 'Skip' : !helm || RUN_HOOKS.test(helm);
}

/** With the destination's namespace where it belongs, the last of any duplicates, and in a stable order. */
export function asDeployed(objects: readonly JsonMap[], namespace: string | undefined): JsonMap[] {
  const scopes = new Map(
    objects
      .filter(({ kind }) => kind === 'CustomResourceDefinition')
      .map((crd) => [
        `${textAt(crd, 'spec', 'names', 'kind')}.${textAt(crd, 'spec', 'group')}`,
        textAt(crd, 'spec', 'scope') === 'Cluster',
      ]),
  );
  const byKey = new Map<string, JsonMap>();
  objects.filter(isApplied).forEach((object, i) => {
    const metadata = isMap(object.metadata) ? object.metadata : {};
    if (scopes.get(typeOf(object)) ?? CLUSTER_SCOPED.test(textAt(object, 'kind'))) delete metadata.namespace;
    else if (namespace) metadata.namespace ||= namespace;
    byKey.set([typeOf(object), metadata.namespace, metadata.name ?? `${metadata.generateName}${i}`].join(' '), object);
  });
  return [...byKey.keys()].sort().map((key) => byKey.get(key)!);
}
