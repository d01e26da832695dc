/** An object is its cluster, group, kind, namespace and name. Its API version is no part of that. */
import { Resource } from '../model/project-rules';
import { getPath, JsonMap } from '../util/json';

export interface Identity extends Resource {
  readonly cluster: string;
}

export function identityIn(cluster: string, object: JsonMap): Identity {
  const textAt = (...keys: string[]): string => String(getPath(object, keys) ?? '');
  return {
    cluster,
    group: textAt('apiVersion').replace(/\/?[^/]*$/, ''),
    kind: textAt('kind'),
    namespace: textAt('metadata', 'namespace'),
    name: textAt('metadata', 'name') || textAt('metadata', 'generateName'),
  };
}

export function idOf({ cluster, group, kind, namespace, name }: Identity): string {
  return JSON.stringify([cluster, group, kind, namespace, name]);
}

export function isKind({ group, kind }: Resource, wanted: string, inGroup: string = ''): boolean {
  return kind === wanted && group === inGroup;
}

export function isCrd(resource: Resource): boolean {
  return isKind(resource, 'CustomResourceDefinition', 'apiextensions.k8s.io');
}

/** `Deployment shop/web` */
export function labelOf({ kind, namespace, name }: Resource): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** A name for a reason, which then holds only our own words and plain names. */
export function ticked(name: string): string {
  return `\`${name.replace(/[^\w.-]/g, '?')}\``;
}
