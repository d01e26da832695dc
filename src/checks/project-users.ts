/** Applications and sets, held against their project. */
import { between, PlacedProblems, Problems } from './check';
import { clusterOf, IN_CLUSTER, repositoriesOf } from '../model/application';
import { Cluster } from '../model/cluster';
import { Entry, ProjectEntry } from '../model/entry';
import { error, Problem, warning } from '../model/finding';
import { Inventory } from '../model/inventory';
import { KnownSecrets } from '../model/known-secrets';
import { KnownDestination, ProjectRules } from '../model/project-rules';
import { mayBeOf, withScoped } from '../model/project-scope';
import { homeOf, usersOf } from '../model/project-users';
import { PlacedSpec } from '../model/specs';
import { comesAfter } from '../model/waves';
import { unique } from '../util/collections';
import { quote } from '../util/errors';
import { KeyPath } from '../util/json';

/** A project, with what adds to it. */
interface Judge {
  readonly project: ProjectEntry;
  readonly rules: ProjectRules;
  readonly secrets: KnownSecrets;
}

export function* checkProjectUsers(inventory: Inventory): PlacedProblems {
  for (const project of inventory.projects) {
    const secrets = inventory.secretsFor(project);
    const judge = { project, secrets, rules: new ProjectRules(withScoped(project.manifest, secrets)) };
    for (const user of usersOf(inventory, project, project.manifest.metadata.name)) {
      const problems = [
        ...checkRepositories(user, judge),
        ...checkHome(user, judge),
        ...checkDestination(user, judge),
        ...checkOrder(user.entry, project, inventory),
      ];
      for (const problem of problems) yield between([user.entry, project], problem);
    }
  }
}

function* checkRepositories({ spec, within, isKnown }: PlacedSpec, { project, rules, secrets }: Judge): Problems {
  for (const url of unique(repositoriesOf(spec)).filter(isKnown)) {
    if (rules.permitsRepository(url)) continue;
    const refusal = forbidden(project, [...within, 'spec'], `the repository ${quote(url)}`, 'sourceRepos');
    const mayBeScoped = !project.manifest.spec.sourceRepos?.length && secrets.repositoriesAt(url).length === 0;
    yield mayBeScoped ? unless('a Secret elsewhere gives it that repository', refusal) : refusal;
  }
}

function* checkHome(user: PlacedSpec, { project, rules }: Judge): Problems {
  const home = homeOf(user);
  const isAlwaysAllowed = ['', project.instance.namespace, project.manifest.metadata.namespace].includes(home);
  if (isAlwaysAllowed || rules.permitsNamespace(home)) return;
  yield forbidden(
    project,
    ['metadata', 'namespace'],
    `Applications in the namespace ${quote(home)}`,
    'sourceNamespaces',
  );
}

function* checkDestination(user: PlacedSpec, { project, rules, secrets }: Judge): Problems {
  const { name, server = '', namespace = '' } = user.spec.destination;
  const { metadata, spec } = project.manifest;
  const at = [...user.within, 'spec', 'destination'];
  const clusters = secrets.clustersAt(user.spec.destination);
  if (
    spec.permitOnlyProjectScopedClusters &&
    clusters.length > 0 &&
    !clusters.some((each) => mayBeOf(metadata.name, each.project))
  ) {
    const cluster = clusters[0].secret.entry.origin.name;
    const cause = `the project ${project.origin.name} permits only its own clusters, and ${cluster} is not one`;
    yield error(at, cause, "set that cluster's project");
    return;
  }

  const destination = knownDestinationOf(user, clusters);
  const isPermitted = rules.permitsDestination(destination);
  const isOwnCluster = destination.server === IN_CLUSTER;
  const mayBeRenamed = isOwnCluster && clusters.length === 0;
  if (isPermitted && (!mayBeRenamed || rules.permitsDestination({ ...destination, name: 'in-cluster' }))) return;

  const refusal = forbidden(
    project,
    at,
    `the namespace ${quote(namespace)} on ${quote(name || server)}`,
    'destinations',
  );
  const reliesOnScoped = spec.permitOnlyProjectScopedClusters || (!spec.destinations?.length && !isOwnCluster);
  if (isPermitted) yield unless("Argo CD's own cluster has been renamed", refusal);
  else if (reliesOnScoped && clusters.length === 0) yield unless('a Secret elsewhere gives it that cluster', refusal);
  else yield refusal;
}

function forbidden({ origin }: ProjectEntry, at: KeyPath, what: string, field: string): Problem {
  return error(at, `the project ${origin.name} forbids ${what}`, `add it to ${field}, or set allowWhatIsUsed`);
}

function unless(condition: string, refusal: Problem): Problem {
  return { ...refusal, level: 'warning', cause: `unless ${condition}, ${refusal.cause}` };
}

function knownDestinationOf(
  { spec: { destination }, isKnown }: PlacedSpec,
  clusters: readonly Cluster[],
): KnownDestination {
  const ifKnown = (given: string | undefined): string | undefined =>
    given !== undefined && isKnown(given) ? given : undefined;
  const namespace = ifKnown(destination.namespace ?? '');
  if (clusters.length === 1) return { name: clusters[0].name, server: clusters[0].server, namespace };

  const server = clusterOf(destination) === IN_CLUSTER ? IN_CLUSTER : destination.server;
  return { name: ifKnown(destination.name || undefined), server: ifKnown(server || undefined), namespace };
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
