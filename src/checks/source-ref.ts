/** Files that one source takes from another, as `$ref/path`. */
import { Problems } from './check';
import { PlacedSource } from '../model/application';
import { SourceSpec } from '../model/fields/source';
import { error, warning } from '../model/finding';
import { isSameRepository } from '../model/repository-url';
import { refOf } from '../model/source';
import { IsKnown, PlacedSpec } from '../model/specs';
import { groupBy } from '../util/collections';
import { quote } from '../util/errors';
import { PlacedString } from '../util/json';

const USE_FROM_GIT = 'use HelmValueFile.fromGit';

export function* checkRefs({ sources, isKnown }: PlacedSpec): Problems {
  if (!sources.some(({ source }) => source.ref || source.helm?.valueFiles || source.helm?.fileParameters)) return;
  const lenders = groupBy(
    sources.filter(({ source }) => source.ref),
    ({ source }) => source.ref!,
  );

  for (const [ref, [first, second]] of lenders) {
    if (isKnown(ref) && !/^[\w-]+$/.test(ref)) {
      yield error(
        [...first.at, 'ref'],
        `the ref ${quote(ref)} may hold only letters, digits, "_" and "-"`,
        'rename it',
      );
    }
    if (second) yield error([...second.at, 'ref'], `two sources have the ref ${quote(ref)}`, 'rename one');
  }
  if (![...lenders.keys()].every(isKnown)) return;

  for (const borrower of sources) {
    for (const file of filesOf(borrower)) {
      const ref = refOf(file.text);
      if (ref === undefined || !isKnown(ref)) continue;
      const lender = lenders.get(ref)?.[0].source;
      if (lender) {
        yield* checkLoan(file, borrower.source, lender, isKnown);
      } else {
        const cause = `the file ${quote(file.text)} needs a source with the ref ${quote(ref)}, and there is none`;
        yield error(file.at, cause, `add one, or ${USE_FROM_GIT}`);
      }
    }
  }
}

function filesOf({ source: { helm = {} }, at }: PlacedSource): PlacedString[] {
  const { valueFiles = [], fileParameters = [] } = helm;
  return [
    ...valueFiles.map((path, index) => ({ text: path, at: [...at, 'helm', 'valueFiles', index] })),
    ...fileParameters.map(({ path }, index) => ({ text: path, at: [...at, 'helm', 'fileParameters', index] })),
  ];
}

function* checkLoan(file: PlacedString, borrower: SourceSpec, lender: SourceSpec, isKnown: IsKnown): Problems {
  if (lender.chart) {
    const cause = `the file ${quote(file.text)} is in a chart, and Argo CD lends files only from git`;
    yield error(file.at, cause, USE_FROM_GIT);
    return;
  }
  if (borrower.chart || !isSameRepository(borrower.repoURL, lender.repoURL)) return;
  const revisions = [borrower.targetRevision || 'HEAD', lender.targetRevision || 'HEAD'];
  if (revisions[0] === revisions[1] || !revisions.every(isKnown)) return;

  // HEAD is often the very branch that the other names.
  const problem = revisions.includes('HEAD') ? warning : error;
  yield problem(
    file.at,
    `the chart and the file ${quote(file.text)} are in one repository at two revisions, ` +
      `${revisions.map(quote).join(' and ')}, which Argo CD refuses unless they are one commit`,
    'give both the same revision',
  );
}
