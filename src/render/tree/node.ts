import { Origin } from '../../model/entry';
import { ApplicationSpec } from '../../model/fields/application';
import { Instance, trackedName } from '../../model/instance';
import { argoKindOf, Manifest } from '../../model/manifest';
import { getPath, JsonMap } from '../../util/json';
import { Gap } from '../gap';
import { RenderProblem } from '../source-renderer';

/** An object that the user has given. */
export interface Input {
  readonly object: JsonMap;
  readonly origin: Origin;
}

/** An Application with what it deploys, or a set with what it generates. */
export interface TreeNode<I extends Input = Input> {
  /** As its parent deploys it, or as it was given. */
  readonly object: JsonMap;
  /** Absent if it cannot be read. */
  readonly manifest?: Manifest;
  /** The name by which Argo CD tracks it. */
  readonly name: string;
  /** The address of the cluster that it is in. Empty for that of the inputs. */
  readonly site: string;
  readonly root: I;
  readonly parent?: TreeNode<I>;
  readonly outcome: Outcome;
}

export interface Outcome {
  /** As the tools print them. Some are lacking if there is a gap or a failure. */
  readonly objects: readonly JsonMap[];
  /** The cluster that they go to, in the form of `site`. */
  readonly destination: string;
  readonly problems: readonly RenderProblem[];
  readonly unknown: readonly Gap[];
  readonly failure?: unknown;
}

export function hasChildren(object: JsonMap): boolean {
  return argoKindOf(object) === 'Application' || argoKindOf(object) === 'ApplicationSet';
}

export function isSet({ object }: Pick<TreeNode, 'object'>): boolean {
  return object.kind === 'ApplicationSet';
}

export function namespaceOf(object: JsonMap): string | undefined {
  const namespace = getPath(object, ['metadata', 'namespace']);
  return namespace ? String(namespace) : undefined;
}

export function trackedNameOf(object: JsonMap, instance: Instance): string {
  const name = String(getPath(object, ['metadata', 'name']) ?? '(no name)');
  return trackedName({ name, namespace: namespaceOf(object) }, instance);
}

/** The namespace of its objects that name none. */
export function destinationNamespaceOf(node: TreeNode): string | undefined {
  return isSet(node) ? undefined : (node.manifest?.spec as ApplicationSpec | undefined)?.destination.namespace;
}

/** The same for two nodes that are one object, if one Argo CD has both. */
export function identityOf({ object, name, site }: Pick<TreeNode, 'object' | 'name' | 'site'>): string {
  return JSON.stringify([site, object.kind, name]);
}

/** From the root down to the node. */
export function lineageOf(node: TreeNode): TreeNode[] {
  return node.parent ? [...lineageOf(node.parent), node] : [node];
}

/** Where the input is, and the way from it to the node. */
export function whereIsNode(node: TreeNode): string {
  const names = lineageOf(node).map(({ name }) => name);
  return `${node.root.origin.name}: ${names.join(' > ')}`;
}
