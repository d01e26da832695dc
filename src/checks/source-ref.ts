/** Files that one source takes from another, as `$ref/path`. */
import { Problems } from './check';
import { PlacedSource } from '../model/application';
import { SourceSpec } from '../model/fields/source';
import { error, Problem, warning } from '../model/finding';
import { isSameRepository } from '../model/repository-url';
import { filesReadBy, refOf } from '../model/source';
import { IsKnown, PlacedSpec } from '../model/specs';
import { quote } from '../util/errors';
import { PlacedString } from '../util/json';

const USE_FROM_GIT = 'use HelmValueFile.fromGit';

/** A file that names a ref. */
interface Loan {
  readonly file: PlacedString;
  readonly ref: string;
  readonly lender?: SourceSpec;
}

export function* checkRefNames({ source: { ref }, at }: PlacedSource, { sources, isKnown }: PlacedSpec): Problems {
  if (!ref) return;
  if (isKnown(ref) && !/^[\w-]+$/.test(ref)) {
    yield error([...at, 'ref'], `the ref ${quote(ref)} may hold only letters, digits, "_" and "-"`, 'rename it');
  }
  const [, second] = sources.filter(({ source }) => source.ref === ref);
  if (second?.at === at) yield error([...at, 'ref'], `two sources have the ref ${quote(ref)}`, 'rename one');
}

export function* checkRefFiles(borrower: PlacedSource, placed: PlacedSpec): Problems {
  for (const loan of loansOf(borrower, placed)) {
    const problem = problemWithLender(loan);
    if (problem) yield problem;
  }
  if (!borrower.at.includes('sources')) return;
  for (const { text, at } of filesReadBy(borrower)) {
    const startsWithVariable = text.startsWith('$') && refOf(text) === undefined;
    if (!startsWithVariable || placed.sources.some(({ source }) => text.startsWith(`$${source.ref}/`))) continue;
    const cause = `the file ${quote(text)} starts with a variable, which Argo CD takes for a ref in a list of sources`;
    yield error(at, cause, `write ${quote(`./${text}`)}`);
  }
}

function problemWithLender({ file, ref, lender }: Loan): Problem | undefined {
  const subject = `the file ${quote(file.text)}`;
  if (!lender) {
    const cause = `${subject} needs a source with the ref ${quote(ref)}, and there is none`;
    return error(file.at, cause, `add one, or ${USE_FROM_GIT}`);
  }
  if (isInGit(lender)) return undefined;
  const where = lender.chart ? 'a chart' : 'an OCI artifact';
  return error(file.at, `${subject} is in ${where}, and Argo CD lends files only from git`, USE_FROM_GIT);
}

export function* checkRefRevisions(borrower: PlacedSource, placed: PlacedSpec): Problems {
  const loans = loansOf(borrower, placed).filter(({ lender }) => lender && isInGit(lender));
  for (const loan of loans) {
    const first = loans.find(({ lender }) => isSameRepository(lender!.repoURL, loan.lender!.repoURL))!;
    const problem =
      problemBetweenLenders(loan, first, placed.isKnown) ?? problemWithChart(loan, borrower.source, placed.isKnown);
    if (problem) yield problem;
  }
}

/** Argo CD 2.12 refuses this, and 3.4 reads both files at the first revision. */
function problemBetweenLenders(loan: Loan, first: Loan, isKnown: IsKnown): Problem | undefined {
  const revisions = [first, loan].map(({ lender }) => lender!.targetRevision || 'HEAD');
  if (revisions[0] === revisions[1] || !revisions.every(isKnown)) return undefined;
  const files = `the files ${quote(first.file.text)} and ${quote(loan.file.text)}`;
  const cause = `${files} are in one repository at two revisions, ${revisions.map(quote).join(' and ')}`;
  const level = levelFor(revisions);
  return level(loan.file.at, `${cause}, and Argo CD reads only one`, 'give both the same revision');
}

function problemWithChart({ file, lender }: Loan, borrower: SourceSpec, isKnown: IsKnown): Problem | undefined {
  if (borrower.chart || !isSameRepository(borrower.repoURL, lender!.repoURL)) return undefined;
  const revisions = [borrower.targetRevision || 'HEAD', lender!.targetRevision || 'HEAD'];
  if (areOneRef(revisions) || !revisions.every(isKnown)) return undefined;

  const level = levelFor(revisions);
  return level(
    file.at,
    `the chart and the file ${quote(file.text)} are in one repository at two revisions, ` +
      `${revisions.map(quote).join(' and ')}, which Argo CD refuses unless they are one commit`,
    'give both the same revision',
  );
}

/** `refs/heads/main` is another name for `main`. */
function areOneRef(revisions: readonly string[]): boolean {
  const [first, second] = revisions.map((revision) => revision.replace(/^refs\/(heads|tags)\//, ''));
  return first === second;
}

/** HEAD is often the very branch that the other names. Two names for one branch are refused only by some releases. */
function levelFor(revisions: readonly string[]): typeof error {
  return revisions.includes('HEAD') || areOneRef(revisions) ? warning : error;
}

/** None, if a ref is a template. */
function loansOf(borrower: PlacedSource, { sources, isKnown }: PlacedSpec): Loan[] {
  return filesReadBy(borrower).flatMap((file) => {
    const ref = refOf(file.text);
    if (ref === undefined || !isKnown(ref) || !sources.every(({ source }) => isKnown(source.ref ?? ''))) return [];
    return [{ file, ref, lender: sources.find(({ source }) => source.ref === ref)?.source }];
  });
}

function isInGit({ chart, repoURL }: SourceSpec): boolean {
  return !chart && !repoURL.startsWith('oci://');
}
