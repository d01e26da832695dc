import { MANAGED_BY } from '../../model/annotations';
import { getPath, isMap, JsonMap } from '../../util/json';

/** The kinds that Argo CD defines. */
export enum ArgoCrdKind {
  /** `applications.argoproj.io` */
  APPLICATION = 'Application',
  /** `applicationsets.argoproj.io` */
  APPLICATION_SET = 'ApplicationSet',
  /** `appprojects.argoproj.io` */
  APP_PROJECT = 'AppProject',
}

/** One CRD, without what a cluster or a release added to it. */
export interface Definition {
  readonly kind: ArgoCrdKind;
  readonly labels: Record<string, string>;
  readonly annotations: Record<string, string>;
  readonly spec: JsonMap;
}

export const KINDS = Object.values(ArgoCrdKind);
export const CRD_TYPE = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };

export const pluralOf = (kind: ArgoCrdKind): string => `${kind.toLowerCase()}s`;
export const crdNameOf = (kind: ArgoCrdKind): string => `${pluralOf(kind)}.argoproj.io`;

/** The starts of the labels and annotations that say who has installed an object. */
const OWNERSHIP = ['meta.helm.sh/', 'helm.sh/', 'kubectl.kubernetes.io/', 'argocd.argoproj.io/'];
const OWNERSHIP_LABELS = [MANAGED_BY, 'app.kubernetes.io/instance'];

function isOwnership(key: string): boolean {
  return OWNERSHIP_LABELS.includes(key) || OWNERSHIP.some((start) => key.startsWith(start));
}

/**
 * The definition, if this object is a CRD of Argo CD.
 * Argo Rollouts and Workflows share its group, so it goes by name.
 */
export function definitionOf(object: JsonMap): Definition | undefined {
  const kind = KINDS.find(
    (each) => object.kind === CRD_TYPE.kind && getPath(object, ['metadata', 'name']) === crdNameOf(each),
  );
  if (!kind) return undefined;
  if (object.apiVersion !== CRD_TYPE.apiVersion) {
    throw new Error(`the CRD ${crdNameOf(kind)} is not ${CRD_TYPE.apiVersion}, so it is older than Argo CD 2.6`);
  }
  const version = getPath(object, ['spec', 'versions', 0]);
  if (!isMap(version) || !version.schema || version.storage === undefined || !getPath(object, ['spec', 'names'])) {
    throw new Error(`the CRD ${crdNameOf(kind)} is incomplete, as if its file were cut short; get it again`);
  }
  const own = (map: string): Record<string, string> =>
    Object.fromEntries(Object.entries(getPath(object, ['metadata', map]) ?? {}).filter(([key]) => !isOwnership(key)));
  // It can only be false, which is the default, and kubernetes_manifest fails on it.
  const { preserveUnknownFields, ...spec } = object.spec as JsonMap;
  return { kind, labels: own('labels'), annotations: own('annotations'), spec };
}

/** What a source gives. */
export interface Bundle {
  readonly definitions: Definition[];
  /** Of the Argo CD release or of the chart, if there is one. */
  readonly version?: string;
}

export interface PlacedDefinition {
  readonly definition: Definition;
  /** Where it was found. */
  readonly place: string;
}

/** One definition of each kind that was found. */
export function definitionsIn(found: readonly PlacedDefinition[]): Definition[] {
  if (found.length === 0) throw new Error(`it has none of Argo CD's CRDs (${KINDS.map(crdNameOf).join(', ')})`);
  const specOf = ({ definition }: PlacedDefinition): string => JSON.stringify(definition.spec);
  return KINDS.flatMap((kind) => {
    const all = found.filter(({ definition }) => definition.kind === kind);
    const rival = all.slice(1).find((other) => specOf(other) !== specOf(all[0]));
    if (rival) throw new Error(`${all[0].place} and ${rival.place} define ${crdNameOf(kind)} differently; keep one`);
    return all.at(-1)?.definition ?? [];
  });
}
