/** The spec of a MutatingAdmissionPolicy that adds Helm's marks to what Argo CD applies. */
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

/** A release, as two CEL expressions. */
export interface CelRelease {
  readonly name: string;
  readonly namespace: string;
}

export const IS_CRD = 'request.kind.group == "apiextensions.k8s.io"';
export const TRACKING_ID = 'object.metadata.?annotations[?"argocd.argoproj.io/tracking-id"].orValue("")';

/** A replace names no field manager. Argo CD then has fields in the object, or has changed nothing but Helm's marks. */
export const BY_ARGO_CD = [
  '(request.?options.?fieldManager.hasValue() ? request.options.fieldManager.startsWith("argocd")',
  '  : object.metadata.?managedFields.orValue([]).exists(fields, fields.?manager.orValue("").startsWith("argocd")) ||',
  `    oldObject != null && ${cel(RELEASE_NAME)} in oldObject.metadata.?annotations.orValue({}))`,
].join('\n');

export const NOT_A_HOOK = {
  name: 'not-a-hook',
  expression:
    '!object.metadata.?annotations.orValue({}).exists(key, key in ["helm.sh/hook", "argocd.argoproj.io/hook"])',
};

export const ON_EVERY_WRITE = {
  // It sees every write in the cluster, so a fault in it must never block one.
  failurePolicy: 'Ignore',
  reinvocationPolicy: 'Never',
  matchConstraints: {
    resourceRules: [{ apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], operations: ['CREATE', 'UPDATE'] }],
  },
};

/** For the objects of one Application. */
export function policySpec({ trackedName, instance, releaseName, releaseNamespace, crdNames }: PolicyInput): object {
  const release = { name: cel(releaseName), namespace: cel(releaseNamespace) };
  const isTracked =
    instance.trackingMethod === ArgoTrackingMethod.LABEL
      ? `${instanceLabel(instance)} == ${cel(trackedName)} && ${BY_ARGO_CD}`
      : hasOwnTrackingId(cel(`${trackedName}:`));
  return {
    ...ON_EVERY_WRITE,
    matchConditions: [
      { name: 'applied-by-this-app', expression: isListedCrdOr(crdNames, isTracked) },
      NOT_A_HOOK,
      { name: 'not-another-release', expression: hasNoOtherRelease(release) },
    ],
    mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression: marksPatch(release) } }],
  };
}

/** A JSON string is a CEL string too. */
export function cel(value: string | readonly string[]): string {
  return JSON.stringify(value);
}

/** Argo CD puts no tracking on CRDs, so they go by name. */
export function isListedCrdOr(crdNames: readonly string[], isTracked: string): string {
  return [IS_CRD, `? request.name in ${cel(crdNames)} && ${BY_ARGO_CD}`, `: ${isTracked}`].join('\n');
}

export function instanceLabel({ instanceLabelKey }: Instance): string {
  return `object.metadata.?labels[?${cel(instanceLabelKey)}].orValue("")`;
}

/**
 * Controllers copy annotations to the objects that they make, so the id must name this very object.
 *
 * @param start An expression for the Application's name and a colon. It may use `id`.
 */
export function hasOwnTrackingId(start: string): string {
  return [
    `[${TRACKING_ID}].exists(id,`,
    `  id.startsWith(${start} + request.kind.group + "/" + request.kind.kind + ":") &&`,
    '  id.endsWith((has(object.metadata.namespace) ? ":" + object.metadata.namespace : "") + "/" + request.name))',
  ].join('\n');
}

/** A replace drops the marks, so those that the object had count too. */
export function hasNoOtherRelease({ name, namespace }: CelRelease): string {
  const isAbsentOr = (object: string, key: string, value: string): string =>
    `${object}.metadata.?annotations[?${cel(key)}].orValue(${value}) == ${value}`;
  const isFree = (object: string): string =>
    `${isAbsentOr(object, RELEASE_NAME, name)} &&\n${isAbsentOr(object, RELEASE_NAMESPACE, namespace)}`;
  return `${isFree('object')} &&\n(oldObject == null ||\n${isFree('oldObject')})`;
}

export function marksPatch({ name, namespace }: CelRelease): string {
  const add = (keys: KeyPath, value: string): string =>
    `JSONPatch{op: "add", path: ${cel(pointerTo(['metadata', ...keys]))}, value: ${value}}`;
  const addIfAbsent = (map: string): string => `(has(object.metadata.${map}) ? [] : [${add([map], '{}')}])`;
  const marks = [
    add(['labels', MANAGED_BY], cel('Helm')),
    add(['annotations', RELEASE_NAME], name),
    add(['annotations', RELEASE_NAMESPACE], namespace),
  ];
  return [addIfAbsent('labels'), addIfAbsent('annotations'), `[${marks.join(',\n ')}]`].join(' +\n');
}
