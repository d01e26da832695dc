/** Applications and sets, held against their project. */
import { between, PlacedProblems, Problems } from './check';
import { clusterOf, IN_CLUSTER, repositoriesOf } from '../model/application';
import { Entry, ProjectEntry } from '../model/entry';
import { error, Problem, warning } from '../model/finding';
import { Inventory } from '../model/inventory';
import { KnownDestination, ProjectRules } from '../model/project-rules';
import { homeOf, usersOf } from '../model/project-users';
import { PlacedSpec } from '../model/specs';
import { comesAfter } from '../model/waves';
import { unique } from '../util/collections';
import { quote } from '../util/errors';
import { KeyPath } from '../util/json';

export function* checkProjectUsers(inventory: Inventory): PlacedProblems {
  for (const project of inventory.projects) {
    const { metadata, spec } = project.manifest;
    const rules = new ProjectRules(spec);
    for (const user of usersOf(inventory, project, metadata.name)) {
      const problems = [...checkPermissions(user, project, rules), ...checkOrder(user.entry, project, inventory)];
      for (const problem of problems) yield between([user.entry, project], problem);
    }
  }
}

function* checkPermissions(user: PlacedSpec, project: ProjectEntry, rules: ProjectRules): Problems {
  const { spec, within, isKnown } = user;
  const forbidden = (at: KeyPath, what: string, field: string): Problem =>
    error(at, `the project ${project.origin.name} forbids ${what}`, `add it to ${field}, or set allowWhatIsUsed`);

  for (const url of unique(repositoriesOf(spec)).filter(isKnown)) {
    if (rules.permitsRepository(url)) continue;
    yield forbidden([...within, 'spec'], `the repository ${quote(url)}`, 'sourceRepos');
  }

  const home = homeOf(user);
  const isAlwaysAllowed = ['', project.instance.namespace, project.manifest.metadata.namespace].includes(home);
  if (!isAlwaysAllowed && !rules.permitsNamespace(home)) {
    yield forbidden(['metadata', 'namespace'], `Applications in the namespace ${quote(home)}`, 'sourceNamespaces');
  }

  const destination = knownDestinationOf(user);
  const isPermitted = rules.permitsDestination(destination);
  const isOwnCluster = destination.server === IN_CLUSTER;
  if (isPermitted && (!isOwnCluster || rules.permitsDestination({ ...destination, name: 'in-cluster' }))) return;

  const { name, server = '', namespace = '' } = spec.destination;
  const what = `the namespace ${quote(namespace)} on ${quote(name || server)}`;
  const refusal = forbidden([...within, 'spec', 'destination'], what, 'destinations');
  if (!isPermitted) yield refusal;
  else yield { ...refusal, level: 'warning', cause: `unless Argo CD's own cluster has been renamed, ${refusal.cause}` };
}

function knownDestinationOf({ spec: { destination }, isKnown }: PlacedSpec): KnownDestination {
  const ifKnown = (given: string | undefined): string | undefined =>
    given !== undefined && isKnown(given) ? given : undefined;
  const server = clusterOf(destination) === IN_CLUSTER ? IN_CLUSTER : destination.server;
  return {
    name: ifKnown(destination.name || undefined),
    server: ifKnown(server || undefined),
    namespace: ifKnown(destination.namespace ?? ''),
  };
}

function* checkOrder(user: Entry, project: ProjectEntry, inventory: Inventory): Problems {
  // Argo CD makes this one itself.
  if (project.manifest.metadata.name === 'default') return;
  const { name } = project.origin;
  if (comesAfter(inventory, project, user)) {
    const cause = `its project ${name} comes in a later sync wave, which would wait for it for ever`;
    yield warning([], cause, 'give the project an earlier one');
  }
  if (inventory.ancestorsOf(project).some((ancestor) => ancestor === user)) {
    const cause = `it deploys its own project ${name}, so its first sync cannot start`;
    yield warning([], cause, 'apply the project first, or use another');
  }
}
