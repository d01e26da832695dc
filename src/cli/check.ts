import { readAllInputs } from './inputs';
import { Log } from './log';
import { findingsOf, runChecks } from '../checks/list';
import { unknownField } from '../checks/unknown-fields';
import { ArgoCheck } from '../model/check-names';
import { Finding, PlacedProblem } from '../model/finding';
import { inventoryOfFiles } from '../model/from-files';
import { ArgoTrackingMethod, instanceWith } from '../model/instance';

export interface CheckOptions {
  readonly argocdVersion?: string;
  readonly argocdNamespace?: string;
  readonly trackingMethod?: ArgoTrackingMethod;
  readonly namespace?: string;
  readonly disable?: ArgoCheck[];
  readonly strict?: boolean;
}

/** Whether the input passes. */
export async function runCheck(paths: readonly string[], options: CheckOptions): Promise<boolean> {
  const { argocdVersion, argocdNamespace, trackingMethod, namespace, disable, strict } = options;
  const log = new Log();
  const unknownFields: PlacedProblem[] = [];
  const { inventory, findings: unread } = inventoryOfFiles(await readAllInputs(paths, log), {
    instance: instanceWith({ version: argocdVersion, namespace: argocdNamespace, trackingMethod }),
    namespace,
    disabledChecks: disable,
    onUnknownField: (origin, at, known) => unknownFields.push({ ...unknownField(at, known), origin }),
  });
  const { entries } = inventory;
  if (entries.length + unread.length + log.errors === 0) {
    throw new Error('there is no Application, AppProject or ApplicationSet in the input, and no Secret for Argo CD');
  }

  const findings = [...unread, ...findingsOf(ArgoCheck.VERSION, unknownFields), ...runChecks(inventory)];
  for (const finding of findings.sort(byPlace)) log.report(finding);

  const homeless = entries.find(({ manifest }) => !manifest.metadata.namespace);
  if (homeless && !disable?.includes(ArgoCheck.METADATA)) {
    log.note(
      homeless.origin.name,
      'if kubectl, Kustomize or a parent gives it a namespace, say which with --namespace',
    );
  }
  console.error(`${entries.length} object(s) checked: ${log.errors} error(s), ${log.warnings} warning(s)`);
  return log.errors === 0 && !(strict && log.warnings > 0);
}

function byPlace(a: Finding, b: Finding): number {
  const [fileOfA = '', fileOfB = ''] = [a.origin.file, b.origin.file];
  if (fileOfA !== fileOfB) return fileOfA < fileOfB ? -1 : 1;
  return lineOf(a) - lineOf(b);
}

function lineOf({ origin, at = [] }: Finding): number {
  return origin.lineOf?.(at) ?? 0;
}
