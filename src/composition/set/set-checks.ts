import type { ArgoApplicationSetProps } from './application-set';
import { PULL_REQUEST_PROVIDERS, REPOSITORY_PROVIDERS } from './providers';
import { generatorsIn, PlacedGenerator, SetSpec } from './set-spec';
import { TemplateSpec } from './template';
import { CASCADE_FINALIZER, SYNC_WAVE } from '../../application/annotations';
import { isNoTemplate } from '../../application/project-users';
import { checkSpec } from '../../application/spec-checks';
import { ArgoDeletionPolicy } from '../../application/spec-options';
import { ArgoCheck } from '../../core/check';
import { checkFieldVersions, FieldVersions } from '../../core/field-versions';
import { ArgoInstance, NO_INSTANCE } from '../../core/instance';
import { objectNameProblem } from '../../core/names';
import { checkLabels } from '../../core/object-checks';
import { Report } from '../../core/report';
import { formatPath } from '../../util/errors';
import { isMap, Json, JsonMap, KeyPath } from '../../util/json';

const SET_FIELDS: FieldVersions = {
  '2.7': ['preservedFields'],
  '2.8': ['applyNestedSelectors', 'goTemplateOptions', 'syncPolicy.applicationsSync'],
  '2.9': ['ignoreApplicationDifferences', 'preservedFields.labels'],
  '2.10': ['templatePatch'],
  '3.2': ['strategy.deletionOrder'],
};

const inBoth = (...fields: string[]): string[] =>
  fields.flatMap((field) => [`pullRequest.${field}`, `scmProvider.${field}`]);

const GENERATOR_FIELDS: FieldVersions = {
  '2.7': ['list.elementsYaml'],
  '2.8': [
    'git.values',
    'plugin',
    'pullRequest.azuredevops',
    'pullRequest.bitbucket',
    'pullRequest.filters.targetBranchMatch',
    'scmProvider.awsCodeCommit',
    'scmProvider.values',
    ...inBoth('gitlab.insecure'),
  ],
  '2.9': ['scmProvider.gitlab.includeSharedProjects', 'scmProvider.gitlab.topic'],
  '2.13': inBoth('bitbucketServer.bearerToken', 'bitbucketServer.caRef', 'bitbucketServer.insecure', 'gitlab.caRef'),
  '2.14': ['clusters.flatList'],
  '3.0': ['pullRequest.values'],
  '3.1': ['git.files.exclude', 'pullRequest.gitea.labels'],
  '3.2': ['pullRequest.continueOnRepoNotFoundError', 'pullRequest.filters.titleMatch'],
  '3.5': [
    'scmProvider.gitea.excludeArchivedRepos',
    'scmProvider.github.excludeArchivedRepos',
    'scmProvider.gitlab.includeArchivedRepos',
  ],
};

export function checkSet(spec: SetSpec, instance: ArgoInstance, report: Report): void {
  checkFieldVersions(spec, ['spec'], SET_FIELDS, instance, report);
  const generators = generatorsIn(spec.generators);
  if (generators.length === 0) {
    report.warn(ArgoCheck.GENERATOR, 'it has no generator, so it makes no Application; give one', [
      'spec',
      'generators',
    ]);
  }
  for (const generator of generators) {
    const { kind, settings, at } = generator;
    checkFieldVersions({ [kind]: settings }, at.slice(0, -1), GENERATOR_FIELDS, instance, report);
    const problem = generatorProblem(generator, spec);
    if (problem) report.error(ArgoCheck.GENERATOR, `${formatPath(at)} ${problem}`, at);
    if (settings.template && generator.depth > 0) {
      report.warn(
        ArgoCheck.GENERATOR,
        `Argo CD ignores the template of ${formatPath(at)}; move it to the outer generator`,
        at,
      );
    }
  }
  if (spec.strategy?.rollingSync && spec.strategy.type !== 'RollingSync') {
    report.warn(
      ArgoCheck.TEMPLATE,
      'strategy.rollingSync does nothing by itself; set strategy.type to ArgoRolloutType.ROLLING_SYNC',
      ['spec', 'strategy'],
    );
  }

  // A template is judged whole only where it is all that Argo CD will use.
  const tops = generators.filter(({ depth }) => depth === 0);
  const isUsedAlone = !spec.templatePatch && (tops.length === 0 || tops.some(({ settings }) => !settings.template));
  checkTemplate(spec.template, ['spec', 'template'], instance, isUsedAlone ? report : report.only(ArgoCheck.VERSION));
  for (const {
    settings: { template },
    at,
    depth,
  } of generators) {
    if (!template) continue;
    checkTemplate(template, [...at, 'template'], instance, report.only(ArgoCheck.VERSION));
    if (depth > 0 || spec.templatePatch) continue;
    checkTemplate(
      filledFrom(template as unknown as Json, spec.template as unknown as Json) as unknown as TemplateSpec,
      [...at, 'template'],
      NO_INSTANCE,
      report,
    );
  }
}

/** As Argo CD merges a generator's template over the set's: what is empty is filled in. */
function filledFrom(mine: Json | undefined, base: Json | undefined): Json | undefined {
  if (!isMap(mine) || !isMap(base)) return (Array.isArray(mine) ? mine.length > 0 : mine) ? mine : base;
  return Object.fromEntries(
    Object.keys({ ...base, ...mine }).map((key) => [key, filledFrom(mine[key], base[key]) ?? mine[key]]),
  ) as JsonMap;
}

function checkTemplate({ metadata, spec }: TemplateSpec, at: KeyPath, instance: ArgoInstance, report: Report): void {
  const name = metadata.name ?? '';
  const badName = isNoTemplate(name) && objectNameProblem(name);
  if (badName) report.error(ArgoCheck.METADATA, `${badName}; correct the template's name`, [...at, 'metadata']);
  checkLabels(metadata, [...at, 'metadata'], isNoTemplate, report);
  checkSpec(spec, metadata, { name, at: [...at, 'spec'], instance, isKnown: isNoTemplate, report });
  if (metadata.annotations?.[SYNC_WAVE] !== undefined) {
    report.warn(
      ArgoCheck.TEMPLATE,
      'a sync wave does nothing on generated Applications; order them with strategy.rollingSync',
      [...at, 'metadata', 'annotations'],
    );
  }
}

function generatorProblem({ kind, settings, depth }: PlacedGenerator, { goTemplate }: SetSpec): string | undefined {
  const has = (key: string): boolean => (settings as JsonMap)[key] !== undefined;
  const count = settings.generators?.length ?? 0;
  if (settings.generators && depth > 1) {
    return 'is nested too deep: a matrix or a merge may hold another, but that one may not; flatten it';
  }
  if (kind === 'matrix' && count !== 2) {
    return `has ${count} generators, and a matrix takes two; nest one in another for more`;
  }
  if (kind === 'merge' && (count < 2 || !settings.mergeKeys?.length)) {
    return 'needs two or more generators and a merge key; give them';
  }
  if (kind === 'git' && !has('directories') && !has('files')) return 'has neither directories nor files; give one';
  if (kind === 'clusterDecisionResource' && has('name') === has('labelSelector')) {
    return 'needs either name or labelSelector; give one';
  }
  if (kind === 'scmProvider' || kind === 'pullRequest') {
    const providers = Object.entries(kind === 'scmProvider' ? REPOSITORY_PROVIDERS : PULL_REQUEST_PROVIDERS).map(
      ([prop, shape]) => shape.key ?? prop,
    );
    if (!providers.some(has)) return `names no provider; give one of ${providers.join(', ')}`;
  }
  const isText = ([key, value]: [string, Json]): boolean =>
    key === 'values' && isMap(value) ? Object.entries(value).every(isText) : typeof value === 'string';
  const odd = goTemplate ? undefined : settings.elements?.flatMap(Object.entries).find((entry) => !isText(entry));
  return (
    odd &&
    `has a parameter ${JSON.stringify(odd[0])} that is not a string, which old-style templates refuse; put it in quotes, or use Go templates`
  );
}

export function checkDeletion({ syncPolicy, template }: SetSpec, props: ArgoApplicationSetProps, report: Report): void {
  const hasFinalizer = template.metadata.finalizers?.some((finalizer) => finalizer.startsWith(CASCADE_FINALIZER));
  const at = ['spec', 'syncPolicy'];
  if (syncPolicy?.preserveResourcesOnDeletion) {
    if (hasFinalizer) {
      report.warn(
        ArgoCheck.SET_DELETION,
        'it preserves resources, but its template has the cascade finalizer, which deletes them all the same; keep one',
        at,
      );
    }
  } else if (props.template.deletionPolicy === ArgoDeletionPolicy.ORPHAN && !template.metadata.finalizers) {
    report.error(
      ArgoCheck.SET_DELETION,
      'Argo CD gives generated Applications the cascade finalizer despite ArgoDeletionPolicy.ORPHAN; set syncPolicy.preserveResourcesOnDeletion',
      at,
    );
  } else if (props.syncPolicy?.preserveResourcesOnDeletion === undefined && !template.metadata.finalizers) {
    report.warn(
      ArgoCheck.SET_DELETION,
      'deleting this set, or an element of it, deletes the workloads too; set syncPolicy.preserveResourcesOnDeletion to true, or to false if that is meant',
      at,
    );
  }
}
