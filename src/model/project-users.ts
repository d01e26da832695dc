/** The Applications and sets that are in a project, and what they need of it. */
import { createsNamespace, repositoriesOf } from './application';
import { Place, SetEntry } from './entry';
import { ArgoClusterResource, ProjectSettings } from './fields/project';
import { Instance, predates } from './instance';
import { Inventory } from './inventory';
import { outerGeneratorsOf, templatesOf } from './set';
import { IsKnown, PlacedSpec, specOfTemplate } from './specs';
import { groupBy } from '../util/collections';
import { memoize } from '../util/memoize';

const NOTHING_KNOWN: IsKnown = () => false;

const usersByProjectName = memoize((inventory: Inventory): Map<string, PlacedSpec[]> => {
  const ofApplications = inventory.specs.filter(({ entry }) => entry.manifest.kind === 'Application');
  const users = [...ofApplications, ...inventory.sets.map(userOfSet)];
  return groupBy(users, ({ spec }) => spec.project);
});

const projectsByName = memoize((inventory: Inventory) =>
  groupBy(inventory.projects, ({ manifest }) => manifest.metadata.name),
);

function userOfSet(set: SetEntry): PlacedSpec {
  const { spec } = set.manifest;
  const [own, ...overrides] = templatesOf(spec, outerGeneratorsOf(spec));
  const user = specOfTemplate(set, own);
  // What a patch or a generator's own template makes of it cannot be seen.
  return spec.templatePatch || overrides.length > 0 ? { ...user, isKnown: NOTHING_KNOWN } : user;
}

/** Those that were given this very project, and those that name it in the same Argo CD. */
export function usersOf(inventory: Inventory, project: Place, name: string): PlacedSpec[] {
  const realms = inventory.realmsOf(project);
  const hasNoNamesake = projectsByName(inventory).get(name)?.length === 1;
  const usesIt = ({ entry }: PlacedSpec): boolean => {
    if (entry.declared?.project) return entry.declared.project === project.origin;
    // A file cannot point at a project, so it is taken to mean the only one of that name.
    if (!entry.declared && hasNoNamesake) return true;
    return inventory.realmsOf(entry).some((realm) => realms.includes(realm));
  };
  return (usersByProjectName(inventory).get(name) ?? []).filter(usesIt);
}

/** The namespace that a user's Applications are in. */
export function homeOf({ entry }: PlacedSpec): string {
  return entry.manifest.metadata.namespace ?? '';
}

/** A project's settings, with what its users need. */
export function allowing(given: ProjectSettings, users: readonly PlacedSpec[], instance: Instance): ProjectSettings {
  const otherNamespace = (user: PlacedSpec): string[] => (homeOf(user) === instance.namespace ? [] : [homeOf(user)]);
  const createdNamespace = ({ spec }: PlacedSpec): ArgoClusterResource[] => {
    const name = predates(instance, '3.3') ? undefined : spec.destination.namespace;
    return createsNamespace(spec) ? [{ kind: 'Namespace', name }] : [];
  };
  return {
    ...given,
    sourceRepos: withNeeds(given.sourceRepos, users, ({ spec }) => repositoriesOf(spec)),
    destinations: withNeeds(given.destinations, users, ({ spec }) => [spec.destination]),
    sourceNamespaces: withNeeds(given.sourceNamespaces, users, otherNamespace),
    clusterResourceWhitelist: withNeeds(given.clusterResourceWhitelist, users, createdNamespace),
  };
}

/** What is added is sorted, so that moving a construct changes nothing. */
function withNeeds<T>(given: readonly T[] = [], users: readonly PlacedSpec[], needsOf: (user: PlacedSpec) => T[]): T[] {
  const items = new Map(given.map((item) => [JSON.stringify(item), item]));
  const needs = new Map<string, T>();
  for (const user of users) {
    for (const need of needsOf(user)) {
      const key = JSON.stringify(need);
      if (user.isKnown(key) && !items.has(key)) needs.set(key, need);
    }
  }
  const added = [...needs.keys()].sort().map((key) => needs.get(key)!);
  return [...items.values(), ...added];
}
