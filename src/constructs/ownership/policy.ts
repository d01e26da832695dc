import { MANAGED_BY, RELEASE_NAME, RELEASE_NAMESPACE } from '../../model/annotations';
import { ArgoTrackingMethod, Instance } from '../../model/instance';
import { KeyPath, pointerTo } from '../../util/json';

export interface PolicyInput {
  /** The name by which Argo CD marks the Application's objects. */
  readonly trackedName: string;
  readonly instance: Instance;
  readonly releaseName: string;
  readonly releaseNamespace: string;
  readonly crdNames: readonly string[];
}

const BY_ARGO_CD = 'request.?options.?fieldManager.orValue("").startsWith("argocd")';
const NOT_A_HOOK =
  '!object.metadata.?annotations.orValue({}).exists(key, key in ["helm.sh/hook", "argocd.argoproj.io/hook"])';
const EVERY_WRITE = { apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], operations: ['CREATE', 'UPDATE'] };

/** The spec of a MutatingAdmissionPolicy that adds Helm's marks to what one Application applies. */
export function policySpec(input: PolicyInput): object {
  return {
    // It sees every write in the cluster, so a fault in it must never block one.
    failurePolicy: 'Ignore',
    reinvocationPolicy: 'Never',
    matchConstraints: { resourceRules: [EVERY_WRITE] },
    matchConditions: [
      { name: 'applied-by-this-app', expression: isAppliedByApplication(input) },
      { name: 'not-a-hook', expression: NOT_A_HOOK },
      { name: 'not-another-release', expression: hasNoOtherRelease(input) },
    ],
    mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression: marksPatch(input) } }],
  };
}

/** A JSON string is a CEL string too. */
function cel(value: string | readonly string[]): string {
  return JSON.stringify(value);
}

/** Argo CD puts no tracking on CRDs, so they go by name. */
function isAppliedByApplication(input: PolicyInput): string {
  return [
    'request.kind.group == "apiextensions.k8s.io"',
    `? request.name in ${cel(input.crdNames)} && ${BY_ARGO_CD}`,
    `: ${isTracked(input)}`,
  ].join('\n');
}

/** Controllers copy labels and annotations to the objects that they make, so having the mark is not enough. */
function isTracked({ trackedName, instance }: PolicyInput): string {
  if (instance.trackingMethod === ArgoTrackingMethod.LABEL) {
    const label = `object.metadata.?labels[?${cel(instance.instanceLabelKey)}].orValue("")`;
    return `${label} == ${cel(trackedName)} && ${BY_ARGO_CD}`;
  }
  return [
    '[object.metadata.?annotations[?"argocd.argoproj.io/tracking-id"].orValue("")].exists(id,',
    `  id.startsWith(${cel(`${trackedName}:`)} + request.kind.group + "/" + request.kind.kind + ":") &&`,
    '  id.endsWith((has(object.metadata.namespace) ? ":" + object.metadata.namespace : "") + "/" + request.name))',
  ].join('\n');
}

function hasNoOtherRelease({ releaseName, releaseNamespace }: PolicyInput): string {
  const isAbsentOr = (key: string, value: string): string =>
    `object.metadata.?annotations[?${cel(key)}].orValue(${cel(value)}) == ${cel(value)}`;
  return `${isAbsentOr(RELEASE_NAME, releaseName)} &&\n${isAbsentOr(RELEASE_NAMESPACE, releaseNamespace)}`;
}

function marksPatch({ releaseName, releaseNamespace }: PolicyInput): string {
  const add = (keys: KeyPath, value: string): string =>
    `JSONPatch{op: "add", path: ${cel(pointerTo(['metadata', ...keys]))}, value: ${value}}`;
  const addIfAbsent = (map: string): string => `(has(object.metadata.${map}) ? [] : [${add([map], '{}')}])`;
  const marks = [
    add(['labels', MANAGED_BY], cel('Helm')),
    add(['annotations', RELEASE_NAME], cel(releaseName)),
    add(['annotations', RELEASE_NAMESPACE], cel(releaseNamespace)),
  ];
  return [addIfAbsent('labels'), addIfAbsent('annotations'), `[${marks.join(',\n ')}]`].join(' +\n');
}
