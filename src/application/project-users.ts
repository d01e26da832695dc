import type { ArgoApplication } from './application';
import { realmsOf } from './family';
import { ArgoClusterResource, ProjectSpec } from './project-options';
import { ApplicationSpec, createsNamespace, sourcesOf } from './spec';
import { ArgoInstance } from '../core/instance';
import { ALL_KNOWN, IsKnown } from '../core/object-checks';
import { ArgoResource } from '../core/resource';
import { Tree } from '../core/tree';
import { groupBy } from '../util/json';

/** An Application, or an ApplicationSet's template of one. */
export interface ProjectUser {
  readonly resource: ArgoResource;
  readonly namespace: string;
  readonly spec: ApplicationSpec;
  readonly isKnown: IsKnown;
}

export const isNoTemplate: IsKnown = (text) => !text.includes('{{');

function usersByProjectName(tree: Tree): Map<string, ProjectUser[]> {
  const users = tree.all(ArgoResource).flatMap((resource): ProjectUser[] => {
    const manifest = resource._kind === 'AppProject' ? undefined : resource._manifest;
    if (!manifest) return [];
    const { template, generators, templatePatch } = manifest.spec as {
      template?: { spec: ApplicationSpec };
      generators?: object[];
      templatePatch?: string;
    };
    // What a patch or a generator's own template makes of it cannot be seen.
    const isOverridden =
      templatePatch || generators?.some((generator) => Object.values(generator).some((settings) => settings?.template));
    const isKnown = template ? isNoTemplate : ALL_KNOWN;
    return [
      {
        resource,
        namespace: manifest.metadata.namespace ?? '',
        spec: template?.spec ?? (manifest.spec as ApplicationSpec),
        isKnown: isOverridden ? () => false : isKnown,
      },
    ];
  });
  return groupBy(users, ({ spec }) => spec.project);
}

/** Those that were given this very project, and those that name it in the same Argo CD. */
export function usersOf(project: ArgoResource): ProjectUser[] {
  const realms = realmsOf(project);
  return (Tree.of(project).memo(usersByProjectName).get(project.name) ?? []).filter(({ resource }) => {
    const given: unknown = (resource as ArgoApplication)._options.project;
    return given instanceof ArgoResource
      ? given === project
      : realmsOf(resource).some((realm) => realms.includes(realm));
  });
}

export function repositoriesOf(spec: ApplicationSpec): string[] {
  const synced = spec.sourceHydrator?.syncSource.repoURL;
  return [...sourcesOf(spec).map(({ source }) => source.repoURL), ...(synced ? [synced] : [])];
}

/** The spec, and what these Applications use. What is added is sorted, so that moving a construct changes nothing. */
export function allowing(spec: ProjectSpec, users: readonly ProjectUser[], instance: ArgoInstance): ProjectSpec {
  const added = <T>(given: T[] | undefined, used: (user: ProjectUser) => T[]): T[] => {
    const more = users
      .flatMap((user) =>
        used(user)
          .map((item) => JSON.stringify(item))
          .filter(user.isKnown),
      )
      .sort();
    return [...new Set([...(given ?? []).map((item) => JSON.stringify(item)), ...more])].map((item) =>
      JSON.parse(item),
    );
  };
  const createdNamespace = ({ spec: used }: ProjectUser): ArgoClusterResource[] =>
    createsNamespace(used)
      ? [{ kind: 'Namespace', name: instance._isBefore('3.3') ? undefined : used.destination.namespace }]
      : [];
  return {
    ...spec,
    sourceRepos: added(spec.sourceRepos, (user) => repositoriesOf(user.spec)),
    destinations: added(spec.destinations, (user) => [user.spec.destination]),
    sourceNamespaces: added(spec.sourceNamespaces, ({ namespace }) =>
      namespace === instance.namespace ? [] : [namespace],
    ),
    clusterResourceWhitelist: added(spec.clusterResourceWhitelist, createdNamespace),
  };
}
