/** How `expand` and `render --all` tell of an Application or a set. */
import { Log, printable } from './log';
import { asDocuments } from './output';
import { Origin } from '../model/entry';
import { Finding, isError } from '../model/finding';
import { findingOfFailure } from '../model/from-files';
import { describeGap } from '../render/gap';
import { Outcome } from '../render/tree/node';

export type Status = 'known' | 'unknown' | 'failed';

interface Reported extends Pick<Outcome, 'unknown' | 'failure'> {
  readonly problems: readonly Omit<Finding, 'origin'>[];
}

export function reportOutcome({ problems, unknown, failure }: Reported, origin: Origin, log: Log): Status {
  if (failure) log.report(findingOfFailure(failure, origin));
  for (const problem of problems) log.report({ ...problem, origin });
  for (const gap of unknown) log.unknown(origin.name, describeGap(gap));
  if (failure || problems.some(isError)) return 'failed';
  return unknown.length > 0 ? 'unknown' : 'known';
}

/** What is unknown stands in the output too, so that a diff of two outputs does not take it for nothing. */
export function textOf({ unknown }: Reported, objects: readonly object[], title: string): string {
  const gaps = unknown.map((gap) => `# ${title}: ${printable(describeGap(gap)).replace(/\s/g, ' ')}\n`);
  return gaps.join('') + asDocuments(objects, title);
}

export function summaryOf(statuses: readonly Status[], verb: string): string {
  const countOf = (wanted: Status): number => statuses.filter((status) => status === wanted).length;
  return `${countOf('known')} ${verb}, ${countOf('unknown')} unknown, ${countOf('failed')} failed`;
}
