/** What a project permits, by the rules of Argo CD's `IsSourcePermitted`, `isDestinationMatched` and `IsAppNamespacePermitted`. */
import { ProjectSpec } from './project-options';
import { matchesGlob } from '../core/glob';
import { normalizeRepository } from '../core/repository-url';

const isDenial = (pattern: string): boolean => pattern.startsWith('!');

function matches(pattern: string, text: string, separator: '' | '/' = ''): boolean {
  return isDenial(pattern)
    ? !matchesGlob(pattern.slice(1), text, separator)
    : pattern === '*' || matchesGlob(pattern, text, separator);
}

/** A denial that does not apply is a permission too. */
export function permitsRepository({ sourceRepos = [] }: ProjectSpec, url: string): boolean {
  const address = normalizeRepository(url);
  const results = sourceRepos.map((pattern) => {
    const normal = isDenial(pattern) ? `!${normalizeRepository(pattern.slice(1))}` : normalizeRepository(pattern);
    return { isDenial: isDenial(pattern), isMatch: matches(normal, address, '/') };
  });
  return results.some(({ isMatch }) => isMatch) && results.every((result) => result.isMatch || !result.isDenial);
}

/** Argo CD knows both a cluster's name and its address. One that we do not know is taken to suit every pattern. */
export function permitsDestination(
  { destinations = [] }: ProjectSpec,
  cluster: { name?: string; server?: string },
  namespace: string | undefined,
): boolean {
  const suits = (pattern: string, text: string | undefined): boolean =>
    text === undefined ? pattern !== '' : matches(pattern, text);
  let isPermitted = false;
  for (const { name = '', server = '', namespace: where = '' } of destinations) {
    const [byName, byServer, byNamespace] = [
      suits(name, cluster.name),
      suits(server, cluster.server),
      suits(where, namespace),
    ];
    if ((byName || byServer) && byNamespace) {
      isPermitted = true;
    } else if (
      (!byName && isDenial(name)) ||
      (!byServer && isDenial(server) && byNamespace && namespace !== undefined)
    ) {
      return false;
    } else if (!byNamespace && isDenial(where) && byServer && (cluster.server !== undefined || server === '*')) {
      return false;
    }
  }
  return isPermitted;
}

export function permitsNamespace({ sourceNamespaces = [] }: ProjectSpec, namespace: string): boolean {
  return sourceNamespaces.some((pattern) => {
    try {
      return (
        matchesGlob(pattern, namespace) ||
        (/^\/.*\/$/.test(pattern) && new RegExp(pattern.slice(1, -1)).test(namespace))
      );
    } catch {
      // Argo CD's dialect has more than JavaScript's, so this one cannot be judged.
      return true;
    }
  });
}
