import { MANAGED_BY, pointerTo, RELEASE_NAME, RELEASE_NAMESPACE } from './marks';
import { ArgoInstance, ArgoTrackingMethod } from '../core/instance';

export interface PolicyInput {
  /** The name by which Argo CD marks the Application's objects. */
  readonly trackedName: string;
  readonly instance: ArgoInstance;
  readonly releaseName: string;
  readonly releaseNamespace: string;
  readonly crdNames: readonly string[];
}

/** A JSON string is a CEL string too. */
const cel = (value: string | readonly string[]): string => JSON.stringify(value);

const BY_ARGO_CD = 'request.?options.?fieldManager.orValue("").startsWith("argocd")';

/** The spec of a MutatingAdmissionPolicy that adds Helm's marks to what one Application applies. */
export function policySpec(input: PolicyInput): object {
  const { releaseName, releaseNamespace, crdNames } = input;
  const unlessOther = (key: string, value: string): string =>
    `object.metadata.?annotations[?${cel(key)}].orValue(${cel(value)}) == ${cel(value)}`;
  const add = (path: string, value: string): string => `JSONPatch{op: "add", path: ${cel(path)}, value: ${value}}`;
  const marks = [
    add(pointerTo('labels', MANAGED_BY), cel('Helm')),
    add(pointerTo('annotations', RELEASE_NAME), cel(releaseName)),
    add(pointerTo('annotations', RELEASE_NAMESPACE), cel(releaseNamespace)),
  ];
  const patch = [
    ...['labels', 'annotations'].map(
      (map) => `(has(object.metadata.${map}) ? [] : [${add(`/metadata/${map}`, '{}')}])`,
    ),
    `[${marks.join(',\n ')}]`,
  ];
  return {
    // It sees every write in the cluster, so a fault in it must never block one.
    failurePolicy: 'Ignore',
    reinvocationPolicy: 'Never',
    matchConstraints: {
      resourceRules: [{ apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], operations: ['CREATE', 'UPDATE'] }],
    },
    matchConditions: [
      // Argo CD puts no tracking on CRDs.
      {
        name: 'applied-by-this-app',
        expression: `request.kind.group == "apiextensions.k8s.io"\n? request.name in ${cel(crdNames)} && ${BY_ARGO_CD}\n: ${isTracked(input)}`,
      },
      {
        name: 'not-a-hook',
        expression:
          '!object.metadata.?annotations.orValue({}).exists(key, key in ["helm.sh/hook", "argocd.argoproj.io/hook"])',
      },
      {
        name: 'not-another-release',
        expression: `${unlessOther(RELEASE_NAME, releaseName)} &&\n${unlessOther(RELEASE_NAMESPACE, releaseNamespace)}`,
      },
    ],
    mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression: patch.join(' +\n') } }],
  };
}

/** Controllers copy labels and annotations to the objects that they make, so having the mark is not enough. */
function isTracked({ trackedName, instance }: PolicyInput): string {
  if (instance.trackingMethod === ArgoTrackingMethod.LABEL) {
    return `object.metadata.?labels[?${cel(instance.instanceLabelKey)}].orValue("") == ${cel(trackedName)} && ${BY_ARGO_CD}`;
  }
  return [
    '[object.metadata.?annotations[?"argocd.argoproj.io/tracking-id"].orValue("")].exists(id,',
    `  id.startsWith(${cel(`${trackedName}:`)} + request.kind.group + "/" + request.kind.kind + ":") &&`,
    '  id.endsWith((has(object.metadata.namespace) ? ":" + object.metadata.namespace : "") + "/" + request.name))',
  ].join('\n');
}
