/** An object is its cluster, group, kind, namespace and name. Its API version is no part of that. */
import { Resource } from '../model/project-rules';
import { resourceOf } from '../model/rendered';
import { JsonMap } from '../util/json';

export interface Identity extends Resource {
  readonly cluster: string;
}

export function identityIn(cluster: string, object: JsonMap): Identity {
  return { cluster, ...resourceOf(object) };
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

/** A name for a reason, which then holds only our own words and plain names. */
export function ticked(name: string): string {
  return `\`${name.replace(/[^\w.-]/g, '?')}\``;
}
