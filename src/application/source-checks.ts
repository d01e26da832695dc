import { ApplicationSpec, HelmSpec, isHelmSource, namesOciArtifact, PlacedSource, refOf, sourcesOf } from './spec';
import { ArgoCheck } from '../core/check';
import { checkFieldVersions, FieldVersions, refuseTooNew } from '../core/field-versions';
import { ArgoInstance } from '../core/instance';
import { namespaceProblem, releaseNameProblem } from '../core/names';
import { IsKnown } from '../core/object-checks';
import { Report } from '../core/report';
import { isSameRepository } from '../core/repository-url';
import { findLoss } from '../helm/lossless';
import { formatPath, quote } from '../util/errors';
import { groupBy, KeyPath } from '../util/json';

export interface CheckContext {
  /** The Application's name. */
  readonly name: string;
  /** Where the spec is in the manifest. */
  readonly at: KeyPath;
  readonly instance: ArgoInstance;
  readonly isKnown: IsKnown;
  readonly report: Report;
}

const SOURCE_FIELDS: FieldVersions = {
  '2.7': ['kustomize.commonAnnotationsEnvsubst', 'kustomize.namespace', 'kustomize.replicas'],
  '2.8': ['helm.valuesObject'],
  '2.9': ['kustomize.patches'],
  '2.10': ['kustomize.components'],
  '2.11': ['kustomize.labelWithoutSelector'],
  '2.13': ['helm.apiVersions', 'helm.kubeVersion', 'helm.namespace', 'kustomize.apiVersions', 'kustomize.kubeVersion'],
  '2.14': ['helm.skipSchemaValidation', 'helm.skipTests', 'name'],
  '3.0': ['kustomize.ignoreMissingComponents', 'kustomize.labelIncludeTemplates'],
  '3.5': ['tagPrefix'],
};

const TOOLS = ['helm', 'kustomize', 'directory', 'plugin'] as const;

export function checkSources(spec: ApplicationSpec, context: CheckContext): void {
  const { at, report } = context;
  const sources = sourcesOf(spec, at);
  if (sources.length === 0) report.error(ArgoCheck.SOURCE, 'it has no source; give sources or sourceHydrator', at);
  if (spec.source && spec.sources?.length) {
    report.error(ArgoCheck.SOURCE, 'it has both source and sources, and Argo CD ignores source; keep one', [
      ...at,
      'source',
    ]);
  }

  for (const placed of sources) {
    checkFieldVersions(placed.source, placed.at, SOURCE_FIELDS, context.instance, report);
    checkLocation(placed, Boolean(spec.sources?.length), context);
    if (isHelmSource(placed.source)) checkHelm(placed.source.helm ?? {}, [...placed.at, 'helm'], context);
  }
  if (sources.some(({ source }) => source.ref || source.helm?.valueFiles || source.helm?.fileParameters)) {
    checkRefs(sources, context);
  }
}

function checkLocation(
  { source, at }: PlacedSource,
  isListed: boolean,
  { instance, isKnown, report }: CheckContext,
): void {
  const refuse = (field: string, problem: string): void =>
    report.error(ArgoCheck.SOURCE, `${formatPath(at)} ${problem}`, [...at, field]);
  const isOci = source.repoURL.startsWith('oci://');
  const tools = TOOLS.filter((tool) => source[tool] && (tool === 'plugin' || Object.keys(source[tool]).length > 0));

  if (!source.repoURL.trim()) refuse('repoURL', 'has no repository; give its url');
  if (source.chart && source.path && !isOci && isKnown(source.chart) && isKnown(source.path)) {
    refuse('path', 'has both chart and path, and Argo CD ignores path; use HelmChart.fromGit for a chart in git');
  }
  if (!source.chart && !source.path && !(isListed && source.ref)) {
    refuse('path', 'has no path; give one, or "." for the root');
  }
  if (source.chart && !source.targetRevision) {
    refuse('chart', `has the chart ${quote(source.chart)} with no version; give one`);
  }
  if (source.chart && /^https?:/.test(source.repoURL) && /^[a-z]{2,}$/i.test(source.targetRevision ?? '')) {
    report.warn(
      ArgoCheck.SOURCE,
      `${formatPath(at)} has the chart version ${quote(source.targetRevision!)}, but a Helm repository holds versions such as "1.2.3"; give one, or use HelmChart.fromGit for a branch`,
      at,
    );
  }
  if (source.path && !source.chart && /^\/|^\.\.(\/|$)/.test(source.path)) {
    refuse(
      'path',
      `has the path ${quote(source.path)}, which Argo CD refuses; write it from the repository's root, with no leading "/" or ".."`,
    );
  }
  if (isOci && source.chart && !namesOciArtifact(source)) {
    refuse('repoURL', 'has both oci:// and chart, which fails; use HelmChart.fromOci');
  } else if (isOci) {
    refuseTooNew(`the oci:// address of ${formatPath(at)}`, '3.1', [...at, 'repoURL'], instance, report);
  }
  if (tools.length > 1) {
    refuse(tools[1], `has settings for ${tools.join(' and ')}, and Argo CD takes one tool; keep one`);
  }
}

function checkHelm(helm: HelmSpec, at: KeyPath, { name, isKnown, report }: CheckContext): void {
  const release = helm.releaseName || name;
  const badRelease = isKnown(release) && releaseNameProblem(release);
  if (badRelease) report.error(ArgoCheck.RELEASE_NAME, `${badRelease}; set releaseName`, [...at, 'releaseName']);
  const badNamespace =
    helm.namespace && isKnown(helm.namespace) && namespaceProblem(helm.namespace, 'releaseNamespace');
  if (badNamespace) report.error(ArgoCheck.RELEASE_NAME, `${badNamespace}; correct it`, [...at, 'namespace']);

  if (helm.values && helm.valuesObject) {
    report.error(
      ArgoCheck.VALUES,
      `${formatPath(at)} has both values and valuesObject, and Argo CD ignores values; keep one`,
      [...at, 'values'],
    );
  }
  const loss = helm.valuesObject && findLoss(helm.valuesObject);
  if (loss && loss.path.length > 0) {
    report.error(
      ArgoCheck.VALUES,
      `${formatPath([...at, 'valuesObject', ...loss.path])} ${loss.reason}; set it with addValues, and not with a patch`,
      at,
    );
  }
  if (!helm.parameters) return;
  for (const [parameter, same] of groupBy(helm.parameters, (given) => given.name)) {
    if (same.length > 1) {
      report.warn(
        ArgoCheck.VALUES,
        `the parameter ${quote(parameter)} is given ${same.length} times and only one counts; keep one`,
        [...at, 'parameters'],
      );
    }
  }
}

function checkRefs(sources: readonly PlacedSource[], { isKnown, report }: CheckContext): void {
  const lenders = groupBy(
    sources.filter(({ source }) => source.ref),
    ({ source }) => source.ref!,
  );
  for (const [ref, [{ at }, second]] of lenders) {
    if (isKnown(ref) && !/^[\w-]+$/.test(ref)) {
      report.error(
        ArgoCheck.SOURCE_REF,
        `the ref ${quote(ref)} may hold only letters, digits, "_" and "-"; rename it`,
        [...at, 'ref'],
      );
    }
    if (second) {
      report.error(ArgoCheck.SOURCE_REF, `two sources have the ref ${quote(ref)}; rename one`, [...second.at, 'ref']);
    }
  }
  if (![...lenders.keys()].every(isKnown)) return;

  for (const { source, at } of sources) {
    for (const path of [
      ...(source.helm?.valueFiles ?? []),
      ...(source.helm?.fileParameters ?? []).map((parameter) => parameter.path),
    ]) {
      const ref = refOf(path);
      if (ref === undefined || !isKnown(ref)) continue;
      const lender = lenders.get(ref)?.[0].source;
      const place = [...at, 'helm', 'valueFiles'];
      if (!lender) {
        report.error(
          ArgoCheck.SOURCE_REF,
          `the file ${quote(path)} needs a source with the ref ${quote(ref)}, and there is none; use HelmValueFile.fromGit`,
          place,
        );
      } else if (lender.chart) {
        report.error(
          ArgoCheck.SOURCE_REF,
          `the file ${quote(path)} is in a chart, and Argo CD lends files only from git; use HelmValueFile.fromGit`,
          place,
        );
      } else if (!source.chart && isSameRepository(source.repoURL, lender.repoURL)) {
        const revisions = [source.targetRevision || 'HEAD', lender.targetRevision || 'HEAD'];
        if (revisions[0] === revisions[1] || !revisions.every(isKnown)) continue;
        // HEAD is often the very branch that the other names.
        report[revisions.includes('HEAD') ? 'warn' : 'error'](
          ArgoCheck.SOURCE_REF,
          `the chart and the file ${quote(path)} are in one repository at two revisions, ${revisions.map(quote).join(' and ')}, which Argo CD refuses unless they are one commit; give both the same revision`,
          place,
        );
      }
    }
  }
}
