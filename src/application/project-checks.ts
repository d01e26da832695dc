import { ancestorsOf } from './family';
import { ProjectSpec } from './project-options';
import { permitsDestination, permitsNamespace, permitsRepository } from './project-rules';
import { ProjectUser, repositoriesOf, usersOf } from './project-users';
import { clusterOf, IN_CLUSTER } from './spec';
import { comesAfter } from './waves';
import { ArgoCheck } from '../core/check';
import { checkFieldVersions, FieldVersions } from '../core/field-versions';
import { ArgoInstance, instanceOf } from '../core/instance';
import { Manifest } from '../core/manifest';
import { isGoDuration } from '../core/names';
import { Report } from '../core/report';
import { ArgoResource } from '../core/resource';
import { Tree } from '../core/tree';
import { quote } from '../util/errors';
import { groupBy } from '../util/json';

const PROJECT_FIELDS: FieldVersions = {
  '2.13': ['destinationServiceAccounts'],
  '3.0': ['syncWindows.andOperator'],
  '3.1': ['syncWindows.description'],
  '3.3': ['clusterResourceBlacklist.name', 'clusterResourceWhitelist.name'],
  '3.5': ['sourceIntegrity', 'syncWindows.syncOverrun'],
};

const CRON_BOUNDS = [
  [0, 59],
  [0, 23],
  [1, 31],
  [1, 12],
  [0, 6],
];

function isCron(schedule: string): boolean {
  const fields = schedule
    .replace(/^(CRON_)?TZ=\S+ /, '')
    .trim()
    .split(/\s+/);
  return (
    fields.length === 5 &&
    fields.every((field, i) =>
      field.split(',').every((range) => {
        const bounds = /^(?:[*?]|(\d+|[a-z]{3})(?:-(\d+|[a-z]{3}))?)(?:\/0*[1-9]\d*)?$/i.exec(range);
        return bounds
          ?.slice(1)
          .every((bound) => !(Number(bound) < CRON_BOUNDS[i][0] || Number(bound) > CRON_BOUNDS[i][1]));
      }),
    )
  );
}

/** What a project can show by itself. */
export function checkProject({ metadata, spec }: Manifest<ProjectSpec>, instance: ArgoInstance, report: Report): void {
  checkFieldVersions(spec, ['spec'], PROJECT_FIELDS, instance, report);
  spec.syncWindows?.forEach(({ schedule, duration, applications, namespaces, clusters }, i) => {
    const at = ['spec', 'syncWindows', i];
    if (!isCron(schedule)) {
      report.error(
        ArgoCheck.PROJECT,
        `the sync window's schedule ${quote(schedule)} is not five cron fields; write it as "0 22 * * 1-5"`,
        at,
      );
    }
    if (!isGoDuration(duration)) {
      report.error(
        ArgoCheck.DURATION,
        `the sync window's duration ${quote(duration)} is no duration; write it as "30m" or "48h"`,
        at,
      );
    }
    if (!applications && !namespaces && !clusters) {
      report.warn(
        ArgoCheck.PROJECT,
        `the sync window ${quote(schedule)} applies to nothing; give applications, namespaces or clusters`,
        at,
      );
    }
  });
  for (const [name, roles] of groupBy(spec.roles ?? [], (role) => role.name)) {
    if (roles.length > 1) {
      report.warn(ArgoCheck.PROJECT, `the role ${quote(name)} is given ${roles.length} times; merge them`, [
        'spec',
        'roles',
      ]);
    }
    const subject = `proj:${metadata.name}:${name}`;
    for (const policy of roles.flatMap((role) => role.policies ?? [])) {
      const parts = policy.split(',').map((part) => part.trim());
      if (parts.length === 6 && parts[0] === 'p' && parts[1] === subject && ['allow', 'deny'].includes(parts[5])) {
        continue;
      }
      report.warn(
        ArgoCheck.PROJECT,
        `the policy ${quote(policy)} is not of the form "p, ${subject}, <resource>, <action>, ${metadata.name}/<object>, allow"; correct it`,
        ['spec', 'roles'],
      );
    }
  }
  spec.destinations?.forEach(({ server, name }, i) => {
    if (!server && !name) {
      report.warn(
        ArgoCheck.PROJECT,
        `destinations[${i}] names no cluster, so it allows nothing; give a server, such as "${IN_CLUSTER}", or a name`,
        ['spec', 'destinations', i],
      );
    }
  });
}

export function checkProjectUsers(tree: Tree, report: Report): void {
  for (const project of tree
    .all(ArgoResource)
    .filter((resource) => resource._kind === 'AppProject' && resource._manifest)) {
    const deployers: ArgoResource[] = ancestorsOf(project);
    for (const user of usersOf(project)) {
      checkUser(project, user, report.on(user.resource, project));
      if (comesAfter(project, user.resource) && project.name !== 'default') {
        report
          .on(user.resource, project)
          .warn(
            ArgoCheck.PROJECT,
            `its project ${project.node.path} comes in a later sync wave, which would wait for it for ever; give the project an earlier one`,
          );
      }
      if (deployers.includes(user.resource) && project.name !== 'default') {
        report
          .on(user.resource, project)
          .warn(
            ArgoCheck.PROJECT,
            `it deploys its own project ${project.node.path}, so its first sync cannot start; apply the project first, or use another`,
          );
      }
    }
  }
}

function checkUser(project: ArgoResource, { spec, namespace, isKnown }: ProjectUser, report: Report): void {
  const rules = project._manifest!.spec as ProjectSpec;
  const forbids = (what: string, prop: string): string =>
    `the project ${project.node.path} forbids ${what}; add it to ${prop}, or set allowWhatIsUsed`;

  for (const url of new Set(repositoriesOf(spec).filter(isKnown))) {
    if (!permitsRepository(rules, url)) {
      report.error(ArgoCheck.PROJECT, forbids(`the repository ${quote(url)}`, 'sourceRepos'), ['spec']);
    }
  }
  if (
    namespace !== instanceOf(project).namespace &&
    namespace !== project.namespace &&
    !permitsNamespace(rules, namespace)
  ) {
    report.error(ArgoCheck.PROJECT, forbids(`Applications in the namespace ${quote(namespace)}`, 'sourceNamespaces'), [
      'metadata',
      'namespace',
    ]);
  }

  const known = (text: string | undefined): string | undefined =>
    text !== undefined && isKnown(text) ? text : undefined;
  const { destination } = spec;
  const isOwn = clusterOf(destination) === IN_CLUSTER && isKnown(IN_CLUSTER);
  const cluster = {
    name: known(destination.name || undefined),
    server: isOwn ? IN_CLUSTER : known(destination.server || undefined),
  };
  const where = known(destination.namespace ?? '');
  const message = forbids(
    `the namespace ${quote(destination.namespace ?? '')} on ${quote(destination.name || destination.server || '')}`,
    'destinations',
  );
  if (!permitsDestination(rules, cluster, where)) {
    report.error(ArgoCheck.PROJECT, message, ['spec', 'destination']);
  } else if (isOwn && !permitsDestination(rules, { ...cluster, name: 'in-cluster' }, where)) {
    report.warn(ArgoCheck.PROJECT, `unless Argo CD's own cluster has been renamed, ${message}`, [
      'spec',
      'destination',
    ]);
  }
}
