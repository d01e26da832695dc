import { InputFile, surveyInputs } from './inputs';
import { Log } from './log';
import { printResult } from './output';
import { findingsOf, runChecks } from '../checks/list';
import { unknownField } from '../checks/unknown-fields';
import { ArgoCheck } from '../model/check-names';
import { Controls } from '../model/controls';
import { describeFinding, Finding, isError, PlacedProblem } from '../model/finding';
import { inventoryOfFiles } from '../model/from-files';
import { ArgoTrackingMethod, instanceWith } from '../model/instance';
import { Inventory } from '../model/inventory';
import { withoutCredentials } from '../util/credentials';
import { listed } from '../util/errors';

const JSON_VERSION = 1;

export interface CheckOptions extends Controls {
  readonly argocdVersion?: string;
  readonly argocdNamespace?: string;
  readonly trackingMethod?: ArgoTrackingMethod;
  readonly namespace?: string;
  readonly format: 'text' | 'json';
}

/** Whether the input passes. */
export async function runCheck(paths: readonly string[], options: CheckOptions): Promise<boolean> {
  const survey = await surveyInputs(paths);
  if (survey.passedOver.length > 0) {
    new Log().note(listed(survey.passedOver), 'passed over, as not valid YAML and with no Argo CD object');
  }
  const { inventory, findings } = checkFiles(survey, options);
  const { entries } = inventory;
  if (entries.length + findings.length === 0) {
    throw new Error('there is no Application, AppProject or ApplicationSet in the input, and no Secret for Argo CD');
  }

  if (options.format === 'json') await printResult(asJson(findings, entries.length));
  else printAsText(findings, inventory, options);
  const errors = findings.filter(isError).length;
  console.error(`${entries.length} object(s) checked: ${errors} error(s), ${findings.length - errors} warning(s)`);
  return errors === 0;
}

function checkFiles(
  { objects, faults }: InputFile,
  { argocdVersion, argocdNamespace, trackingMethod, namespace, disable, silence, strict }: CheckOptions,
): { inventory: Inventory; findings: Finding[] } {
  const unknownFields: PlacedProblem[] = [];
  const { inventory, findings: unread } = inventoryOfFiles(objects, {
    instance: instanceWith({ version: argocdVersion, namespace: argocdNamespace, trackingMethod }),
    namespace,
    controls: { disable, silence, strict },
    onUnknownField: (origin, at, known) => unknownFields.push({ ...unknownField(at, known), origin }),
  });
  const ofChecks = [...findingsOf(ArgoCheck.UNKNOWN_FIELD, unknownFields), ...runChecks(inventory)];
  return { inventory, findings: [...faults, ...unread, ...ofChecks].sort(byPlace) };
}

function printAsText(findings: readonly Finding[], { entries }: Inventory, { disable }: CheckOptions): void {
  const log = new Log();
  log.reportAll(findings);
  const homeless = entries.find(({ manifest }) => !manifest.metadata.namespace);
  if (homeless && !disable?.includes(ArgoCheck.METADATA)) {
    const advice = 'if kubectl, Kustomize or a parent gives it a namespace, say which with --namespace';
    log.note(homeless.origin.name, advice);
  }
}

function asJson(findings: readonly Finding[], objectCount: number): string {
  const described = findings.map((finding) => {
    const { file } = finding.origin;
    return { file: file && withoutCredentials(file), line: lineOf(finding), ...describeFinding(finding) };
  });
  const result = { version: JSON_VERSION, objects: objectCount, findings: described };
  const withNulls = (_key: string, value: unknown): unknown => value ?? null;
  return `${JSON.stringify(result, withNulls, 2)}\n`;
}

function byPlace(a: Finding, b: Finding): number {
  const [fileOfA = '', fileOfB = ''] = [a.origin.file, b.origin.file];
  if (fileOfA !== fileOfB) return fileOfA < fileOfB ? -1 : 1;
  return (lineOf(a) ?? 0) - (lineOf(b) ?? 0);
}

function lineOf({ origin, at = [] }: Finding): number | undefined {
  return origin.lineOf?.(at);
}
