import coerce from 'semver/functions/coerce';
import satisfies from 'semver/functions/satisfies';
import validRange from 'semver/ranges/valid';
import { isExactVersion } from '../helm/chart';
import { quote } from '../util/errors';

/** What Go's semver takes for one version, which may lack its last parts. */
const VERSION = /^v?\d+(\.\d+){0,2}([-+][\w.+-]+)?$/;

export function isVersion(revision: string): boolean {
  return VERSION.test(revision);
}

/** Whether Argo CD matches this revision against tags. `1.x` is such a range, and `release-1.x` is a branch. */
export function isVersionRange(revision: string): boolean {
  if (revision === '' || VERSION.test(revision)) return false;
  // Go's ranges have commas, and three operators that npm's lack.
  const inNpmForm = revision.replace(/,/g, ' ').replace(/!=|=>|=</g, '>=');
  return validRange(inNpmForm) !== null;
}

/** The tag that Argo CD picks for a range. */
export function newestInRange(range: string, tags: readonly string[]): string | undefined {
  const versions = tags.flatMap((tag) => {
    const version = VERSION.test(tag) ? coerce(tag, { includePrerelease: true }) : null;
    return version ? [{ tag, version }] : [];
  });
  const allowed = versions.filter(({ version }) => range.split('||').some((part) => allows(part, version.version)));
  return allowed.sort((a, b) => b.version.compare(a.version))[0]?.tag;
}

/** @param constraints Those that must all hold. In Go, one that names a prerelease lets every prerelease in. */
function allows(constraints: string, version: string): boolean {
  const options = { includePrerelease: /\d-\w/.test(constraints) };
  const exclusion = /!=\s*([^\s,]+)/g;
  const excluded = [...constraints.matchAll(exclusion)].map(([, each]) => each);
  const rest = constraints.replace(exclusion, '').replace(/,/g, ' ').replace(/=>/g, '>=').replace(/=</g, '<=');
  return satisfies(version, rest, options) && !excluded.some((each) => satisfies(version, each, options));
}

/** Whether `helm pull --version` reads a revision as Argo CD does. */
export function isVersionOrRange(revision: string): boolean {
  return isExactVersion(revision) || isVersionRange(revision);
}

/** Why git cannot be asked for this revision, if it cannot. */
export function optionProblem(revision: string): string | undefined {
  if (!revision.startsWith('-')) return undefined;
  return `git would take the revision ${quote(revision)} for an option; name a branch, a tag or a commit`;
}

/** The same, for a script or a module that does not look at the tags. */
export function gitRevisionProblem(revision: string, tagPrefix?: string): string | undefined {
  if (!tagPrefix && !isVersionRange(revision)) return optionProblem(revision);
  return `only Argo CD can match the range ${quote(revision)} against git tags; name a branch, a tag or a commit`;
}
