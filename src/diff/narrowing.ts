/** A project that allows less than before may forbid an object of an Application that has not changed. */
import { readProject } from './fates/reach';
import { ProjectSpec } from '../model/fields/project';
import { JsonMap } from '../util/json';

const ANY_WORD = '';

/** The kinds and namespaces that it may have stopped allowing. The empty word stands for any. */
export function wordsNewlyForbidden(before: JsonMap | undefined, after: JsonMap | undefined): string[] {
  const [was, is] = [before, after].map((project) => project && readProject(project)?.spec);
  if (!is) return [];
  const gainsWhitelist = is.namespaceResourceWhitelist && !was?.namespaceResourceWhitelist;
  if (!was || gainsWhitelist) return [ANY_WORD];

  const kinds = [...onlyIn(allowedKindsOf(was), allowedKindsOf(is)), ...onlyIn(deniedKindsOf(is), deniedKindsOf(was))];
  const denials = onlyIn(is.destinations, was.destinations).filter((each) => JSON.stringify(each).includes('"!'));
  const destinations = [...onlyIn(was.destinations, is.destinations), ...denials];
  const patterns = [...kinds.map(({ kind }) => kind), ...destinations.map(({ namespace = '' }) => namespace)];
  return patterns.map((pattern) => (/^[\w-]+$/.test(pattern) ? pattern : ANY_WORD));
}

function allowedKindsOf({ clusterResourceWhitelist = [], namespaceResourceWhitelist = [] }: ProjectSpec): Listed[] {
  return withScopes(clusterResourceWhitelist, namespaceResourceWhitelist);
}

function deniedKindsOf({ clusterResourceBlacklist = [], namespaceResourceBlacklist = [] }: ProjectSpec): Listed[] {
  return withScopes(clusterResourceBlacklist, namespaceResourceBlacklist);
}

interface Listed {
  readonly kind: string;
  readonly isNamespaced?: boolean;
}

function withScopes(ofCluster: readonly Listed[], ofNamespaces: readonly Listed[]): Listed[] {
  return [...ofCluster, ...ofNamespaces.map((each) => ({ ...each, isNamespaced: true }))];
}

function onlyIn<T>(items: readonly T[] = [], others: readonly T[] = []): T[] {
  const present = new Set(others.map((each) => JSON.stringify(each)));
  return items.filter((each) => !present.has(JSON.stringify(each)));
}
