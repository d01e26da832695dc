import validRange from 'semver/ranges/valid';
import { quote } from '../util/errors';

/** What Go's semver takes for one version, which may lack its last parts. */
const VERSION = /^v?\d+(\.\d+){0,2}([-+][\w.+-]+)?$/;

/** Whether Argo CD matches this revision against tags. `1.x` is such a range, and `release-1.x` is a branch. */
export function isVersionRange(revision: string): boolean {
  if (revision === '' || VERSION.test(revision)) return false;
  // Go's ranges have commas, and three operators that npm's lack.
  const inNpmForm = revision.replace(/,/g, ' ').replace(/!=|=>|=</g, '>=');
  return validRange(inNpmForm) !== null;
}

/** Why git cannot be asked for this revision, if it cannot. */
export function gitRevisionProblem(revision: string, tagPrefix?: string): string | undefined {
  const fix = 'name a branch, a tag or a commit';
  if (revision.startsWith('-')) return `git would take the revision ${quote(revision)} for an option; ${fix}`;
  if (!tagPrefix && !isVersionRange(revision)) return undefined;
  return `only Argo CD can match the range ${quote(revision)} against git tags; ${fix}`;
}
