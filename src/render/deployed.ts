/** What Argo CD's controller makes of the objects that a tool has printed. */
import { isUsuallyClusterScoped } from '../model/kinds';
import { append } from '../util/collections';
import { getPath, isMap, JsonMap } from '../util/json';

const HOOKS_THAT_RUN = /\b(pre|post)-(install|upgrade|delete)\b|^crd-install$/;

/** `Cluster` or `Namespaced`, by `Kind.group`. */
export type Scopes = ReadonlyMap<string, string>;

/** With the destination's namespace where it belongs, the last of any duplicates, and in a stable order. */
export function asDeployed(
  objects: readonly JsonMap[],
  namespace: string | undefined,
  crdScopes: Scopes = scopesDefinedBy(objects),
): JsonMap[] {
  const byIdentity = groupByIdentity(objects, namespace, crdScopes);
  return [...byIdentity.keys()].sort().map((identity) => byIdentity.get(identity)!.at(-1)!);
}

/** One of each object that is there more than once. */
export function repeatedAmong(objects: readonly JsonMap[], namespace: string | undefined): JsonMap[] {
  const groups = groupByIdentity(objects, namespace, scopesDefinedBy(objects)).values();
  return [...groups].filter((group) => group.length > 1).map(([first]) => first);
}

function groupByIdentity(
  objects: readonly JsonMap[],
  namespace: string | undefined,
  crdScopes: Scopes,
): Map<string, JsonMap[]> {
  const byIdentity = new Map<string, JsonMap[]>();
  for (const [index, object] of objects.filter(isApplied).entries()) {
    const metadata = isMap(object.metadata) ? { ...object.metadata } : {};
    const type = typeOf(object);
    const scope = crdScopes.get(type);
    const isClusterScoped = scope === undefined ? isUsuallyClusterScoped(textAt(object, 'kind')) : scope === 'Cluster';
    if (isClusterScoped) delete metadata.namespace;
    else if (namespace) metadata.namespace ||= namespace;

    const name = metadata.name ?? `${metadata.generateName}${index}`;
    const placed = isMap(object.metadata) ? { ...object, metadata } : object;
    append(byIdentity, [type, metadata.namespace, name].join(' '), placed);
  }
  return byIdentity;
}

/** Argo CD has no counterpart of Helm's tests and rollback hooks, and passes over them. */
function isApplied(object: JsonMap): boolean {
  const argoHook = textAt(object, 'metadata', 'annotations', 'argocd.argoproj.io/hook');
  const helmHook = textAt(object, 'metadata', 'annotations', 'helm.sh/hook');
  if (argoHook) return argoHook !== 'Skip';
  return !helmHook || HOOKS_THAT_RUN.test(helmHook);
}

export function scopesDefinedBy(objects: readonly JsonMap[]): Scopes {
  const scopes = new Map<string, string>();
  for (const crd of objects.filter(({ kind }) => kind === 'CustomResourceDefinition')) {
    const type = `${textAt(crd, 'spec', 'names', 'kind')}.${textAt(crd, 'spec', 'group')}`;
    scopes.set(type, textAt(crd, 'spec', 'scope'));
  }
  return scopes;
}

/** `Kind.group` */
export function typeOf(object: JsonMap): string {
  const group = textAt(object, 'apiVersion').replace(/\/?[^/]*$/, '');
  return `${textAt(object, 'kind')}.${group}`;
}

function textAt(object: JsonMap, ...keys: string[]): string {
  return String(getPath(object, keys) ?? '');
}
