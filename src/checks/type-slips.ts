/** Objects that are meant for Argo CD, with a `kind` or an `apiVersion` that keeps them from it. */
import { error, Problem } from '../model/finding';
import { API_VERSION, ARGO_KINDS, argoKindOf } from '../model/manifest';
import { getPath, JsonMap } from '../util/json';
import { nearest } from '../util/suggest';

export function slipInType(object: JsonMap): Problem | undefined {
  const { apiVersion, kind, items } = object;
  if (kind === 'list' && Array.isArray(items)) {
    return { ...error(['kind'], 'Kubernetes has no such kind'), meant: 'List' };
  }
  return apiVersion === API_VERSION ? slipInKind(object) : slipInApiVersion(object);
}

function slipInKind(object: JsonMap): Problem | undefined {
  if (argoKindOf(object)) return undefined;
  if (object.kind == null) return error(['kind'], 'it has no kind', 'write one, such as "kind: Application"');
  const meant = meantKind(object, 2);
  return meant ? { ...error(['kind'], 'Argo CD has no such kind'), meant } : undefined;
}

function slipInApiVersion(object: JsonMap): Problem | undefined {
  const { apiVersion, kind, spec } = object;
  const isMeant = ARGO_KINDS.some((each) => each === kind) || (spec !== undefined && meantKind(object, 0));
  if (!isMeant) return undefined;
  if (apiVersion == null) return error(['apiVersion'], 'it has no apiVersion', `write "apiVersion: ${API_VERSION}"`);

  // Other projects have a kind named Application too, in groups of their own.
  const [group, version] = String(apiVersion).split('/');
  const isOurGroup = version === undefined || nearest(group, ['argoproj.io'], 3) !== undefined;
  return isOurGroup ? error(['apiVersion'], `Argo CD has only the apiVersion ${API_VERSION}`, 'correct it') : undefined;
}

/** Argo Rollouts and Workflows have kinds of their own in the group, so only a near miss or a telling spec counts. */
function meantKind(object: JsonMap, maxDistance: number): string | undefined {
  const has = (...at: string[]): boolean => getPath(object, at) !== undefined;
  const hasSource = has('spec', 'source', 'repoURL') || has('spec', 'sources');
  if (has('metadata', 'name') && has('spec', 'destination') && hasSource) return 'Application';
  return nearest(String(object.kind), ARGO_KINDS, maxDistance);
}
