/** The one place where the library prints a finding. */
import { IConstruct } from 'constructs';
import { about } from './place';
import { onRoot } from './root';
import { findingsOf } from '../checks/list';
import { ArgoCheck } from '../model/check-names';
import { explain, Finding, isError, Problem, whereIs } from '../model/finding';
import { foldRepeats } from '../model/folding';
import { withoutCredentials } from '../util/credentials';
import { sharedKey } from '../util/identity';

const ANNOUNCED = sharedKey('announced');

export function formatFinding(finding: Finding): string {
  return `${withoutCredentials(whereIs(finding))}: ${explain(finding)}`;
}

/** Prints each warning that the app has not printed before. */
export function announceWarnings(construct: IConstruct, findings: readonly Finding[]): void {
  const warnings = findings.filter((each) => !isError(each));
  if (warnings.length === 0) return;
  const announced = onRoot(construct, ANNOUNCED, () => new Set<string>());
  const news = warnings.filter((each) => !announced.has(formatFinding(each)));
  for (const { first, message } of foldRepeats(news)) {
    console.warn(withoutCredentials(`Warning: ${whereIs(first)}: ${message}`));
  }
  for (const each of news) announced.add(formatFinding(each));
}

/** Prints the warnings, and throws if there is an error. */
export function announce(construct: IConstruct, findings: readonly Finding[]): void {
  announceWarnings(construct, findings);
  const errors = findings.filter(isError);
  if (errors.length > 0) throw new Error(errors.map(formatFinding).join('\n'));
}

/** For a problem that is found outside synth. */
export function report(construct: IConstruct, rule: ArgoCheck, problem: Problem): void {
  announce(construct, findingsOf(rule, [about([construct], problem)]));
}
