/** What an Application deploys, as plain data. */
import { ArgoIgnoreDifference } from './fields/application';
import { matchesGlob } from './glob';
import { Scope } from './kinds';
import { Resource } from './project-rules';
import { getPath, JsonMap } from '../util/json';

export interface RenderedObject extends Resource {
  /** As Argo CD applies it. */
  readonly object: JsonMap;
  /** Absent for a kind whose CRD is not in sight. */
  readonly scope?: Scope;
}

export interface Rendered {
  readonly objects: readonly RenderedObject[];
  /** False if it may deploy others too. */
  readonly isWhole: boolean;
}

export function resourceOf(object: JsonMap): Resource {
  const textAt = (...keys: string[]): string => String(getPath(object, keys) ?? '');
  return {
    group: textAt('apiVersion').replace(/\/?[^/]*$/, ''),
    kind: textAt('kind'),
    namespace: textAt('metadata', 'namespace'),
    name: textAt('metadata', 'name') || textAt('metadata', 'generateName'),
  };
}

/** `Deployment shop/web` */
export function labelOf({ kind, namespace, name }: Resource): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** By the rules of Argo CD's `ignoreNormalizer`. */
export function appliesTo({ group = '', kind, name, namespace }: ArgoIgnoreDifference, resource: Resource): boolean {
  const isNamed = (!name || name === resource.name) && (!namespace || namespace === resource.namespace);
  return isNamed && matchesGlob(group, resource.group) && matchesGlob(kind, resource.kind);
}

export function annotationOf(object: JsonMap, key: string): string {
  return String(getPath(object, ['metadata', 'annotations', key]) ?? '');
}

/** The items of an annotation that is a list with commas. */
export function listAt(object: JsonMap, key: string): string[] {
  return annotationOf(object, key)
    .split(',')
    .map((item) => item.trim());
}

export function ownSyncOptionsOf(object: JsonMap): string[] {
  return listAt(object, 'argocd.argoproj.io/sync-options');
}

export function isHook(object: JsonMap): boolean {
  const helmHook = annotationOf(object, 'helm.sh/hook');
  return annotationOf(object, 'argocd.argoproj.io/hook') !== '' || (helmHook !== '' && helmHook !== 'crd-install');
}
