import { CheckContext, checkSources } from './source-checks';
import { ApplicationSpec, createsNamespace } from './spec';
import { checkSyncOption } from './sync-options';
import { checkVersionNotice } from './version-checks';
import { ArgoCheck } from '../core/check';
import { checkFieldVersions, FieldVersions } from '../core/field-versions';
import { ArgoInstance, ArgoTrackingMethod } from '../core/instance';
import { DerivedMetadata, ObjectMetadata } from '../core/manifest';
import { isGoDuration, namespaceProblem, objectNameProblem } from '../core/names';
import { checkLabels } from '../core/object-checks';
import { Report } from '../core/report';
import { formatPath, quote } from '../util/errors';
import { groupBy } from '../util/json';

const SPEC_FIELDS: FieldVersions = {
  2.14: ['sourceHydrator'],
  3.1: ['syncPolicy.automated.enabled'],
  3.2: ['syncPolicy.retry.refresh'],
  3.3: ['directory', 'helm', 'kustomize', 'plugin'].map((tool) => `sourceHydrator.drySource.${tool}`),
  3.5: ['sourceHydrator.syncSource.repoURL'],
};

/** What one Application's spec, or a template of one, can show by itself. */
export function checkSpec(spec: ApplicationSpec, metadata: DerivedMetadata, context: CheckContext): void {
  const { at, isKnown, report } = context;
  checkFieldVersions(spec, at, SPEC_FIELDS, context.instance, report);
  checkSources(spec, context);
  checkDestination(spec, context);
  checkSyncPolicy(spec, context);
  checkVersionNotice(metadata, spec, context);

  const badProject = spec.project && isKnown(spec.project) && objectNameProblem(spec.project, 'project');
  if (badProject) report.error(ArgoCheck.METADATA, `${badProject}; correct it`, [...at, 'project']);
  if (spec.sourceHydrator && /^[./]?$/.test(spec.sourceHydrator.syncSource.path)) {
    report.error(ArgoCheck.SOURCE, 'sourceHydrator.syncSource.path may not be the root; name a folder', [
      ...at,
      'sourceHydrator',
    ]);
  }
  spec.ignoreDifferences?.forEach(({ jsonPointers = [] }, i) => {
    for (const pointer of jsonPointers.filter((given) => !given.startsWith('/') && isKnown(given))) {
      report.warn(
        ArgoCheck.IGNORE_DIFFERENCES,
        `the JSON pointer ${quote(pointer)} must start with "/", as "/spec/replicas" does`,
        [...at, 'ignoreDifferences', i],
      );
    }
  });
}

function checkDestination({ destination }: ApplicationSpec, { at, isKnown, report }: CheckContext): void {
  const { server, name, namespace } = destination;
  const refuse = (problem: string): void => report.error(ArgoCheck.DESTINATION, problem, [...at, 'destination']);
  if (server && name && isKnown(server) && isKnown(name)) {
    refuse('the destination has both server and name, which Argo CD refuses; keep one');
  }
  if (!server && !name) refuse('the destination names no cluster; give server or name');
  if (server && /^[\w-]+$/.test(server)) {
    report.warn(
      ArgoCheck.DESTINATION,
      `the destination's server ${quote(server)} is no address; for a cluster's name, use name`,
      at,
    );
  }
  const badNamespace =
    namespace && namespace !== '*' && isKnown(namespace) && namespaceProblem(namespace, 'destination namespace');
  if (badNamespace) refuse(`${badNamespace}; correct it`);
}

function checkSyncPolicy({ syncPolicy }: ApplicationSpec, context: CheckContext): void {
  if (!syncPolicy) return;
  const { isKnown, report } = context;
  const { syncOptions = [], retry, managedNamespaceMetadata } = syncPolicy;
  const at = [...context.at, 'syncPolicy'];

  syncOptions.forEach(
    (option, i) => isKnown(option) && checkSyncOption(option, [...at, 'syncOptions', i], context.instance, report),
  );
  for (const [name, given] of groupBy(
    syncOptions.length > 1 ? new Set(syncOptions) : [],
    (option) => option.split('=')[0],
  )) {
    if (given.length > 1) {
      report.warn(ArgoCheck.SYNC_OPTION, `the sync option ${name} is given as ${given.join(' and as ')}; keep one`, at);
    }
  }
  for (const field of ['duration', 'maxDuration'] as const) {
    const duration = retry?.backoff?.[field];
    if (!duration || !isKnown(duration) || /^[-+]?\d+$/.test(duration) || isGoDuration(duration)) continue;
    const place = [...at, 'retry', 'backoff', field];
    report.error(
      ArgoCheck.DURATION,
      `${formatPath(place)} is ${quote(duration)}, which is no duration; write it as "30s", "5m" or "1h30m"`,
      place,
    );
  }
  if (managedNamespaceMetadata) {
    checkLabels(managedNamespaceMetadata, [...at, 'managedNamespaceMetadata'], isKnown, report);
    if (!createsNamespace({ syncPolicy }) && syncOptions.every(isKnown)) {
      report.warn(
        ArgoCheck.SYNC_OPTION,
        'managedNamespaceMetadata does nothing without createNamespace; set that too',
        at,
      );
    }
  }
}

/** The name by which Argo CD marks an Application's objects. */
export function trackedName({ name, namespace }: ObjectMetadata, instance: ArgoInstance): string {
  return !namespace || namespace === instance.namespace ? name : `${namespace}_${name}`;
}

export function checkTrackedName(metadata: ObjectMetadata, instance: ArgoInstance, report: Report): void {
  const name = trackedName(metadata, instance);
  if (instance.trackingMethod !== ArgoTrackingMethod.LABEL || name.length <= 63) return;
  report.error(
    ArgoCheck.TRACKING_LABEL,
    `label tracking writes ${quote(name)} into a label, but it has ${name.length} characters and a label holds 63; shorten the name, or track by annotation`,
    ['metadata', 'name'],
  );
}
