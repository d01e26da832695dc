/** The names that Kubernetes and Helm accept. Each `…Problem` gives the cause, or nothing if the text is fine. */
import { quote } from '../util/errors';

interface Rule {
  readonly pattern: RegExp;
  readonly allowed: string;
  readonly maxLength: number;
  /** Who refuses. */
  readonly judge: string;
}

const OBJECT_NAME: Rule = {
  pattern: /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  allowed: 'lower-case letters, digits, "-" and "."',
  maxLength: 253,
  judge: 'Kubernetes',
};

const NAMESPACE: Rule = {
  pattern: /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  allowed: 'lower-case letters, digits and "-"',
  maxLength: 63,
  judge: 'Kubernetes',
};

export const MAX_LABEL_LENGTH = 63;

const LABEL: Rule = {
  pattern: /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/,
  allowed: 'letters, digits, "-", "_" and "."',
  maxLength: MAX_LABEL_LENGTH,
  judge: 'Kubernetes',
};

const RELEASE: Rule = { ...OBJECT_NAME, maxLength: 53, judge: 'Helm' };

const GO_DURATION = /^[-+]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$/;

function problemWith(what: string, name: string, { pattern, allowed, maxLength, judge }: Rule): string | undefined {
  if (name.length > maxLength) {
    return `${what} ${quote(name)} has ${name.length} characters and ${judge} allows ${maxLength}`;
  }
  if (pattern.test(name)) return undefined;
  return `${what} ${quote(name)} is not valid: ${judge} allows ${allowed}, with a letter or digit at each end`;
}

export function objectNameProblem(name: string, what: string = 'name'): string | undefined {
  return problemWith(what, name, OBJECT_NAME);
}

export function namespaceProblem(name: string, what: string = 'namespace'): string | undefined {
  return problemWith(what, name, NAMESPACE);
}

export function releaseNameProblem(name: string): string | undefined {
  return problemWith('release name', name, RELEASE);
}

export function labelValueProblem(value: string, what: string): string | undefined {
  return value === '' ? undefined : problemWith(what, value, LABEL);
}

export function labelKeyProblem(key: string, what: string = 'label'): string | undefined {
  const slash = key.indexOf('/');
  const badPrefix = slash < 0 ? undefined : objectNameProblem(key.slice(0, slash), `the prefix of ${what} key`);
  return badPrefix ?? problemWith(`${what} key`, key.slice(slash + 1), LABEL);
}

export function isGoDuration(duration: string): boolean {
  return GO_DURATION.test(duration);
}

/** The nearest valid label value, which may be empty. `+` becomes `_`, as in Helm's own labels. */
export function toLabelValue(value: string): string {
  const allowed = value.replace(/\+/g, '_').replace(/[^-\w.]/g, '-');
  const shortened = allowed.replace(/^[-_.]+/, '').slice(0, MAX_LABEL_LENGTH);
  return shortened.replace(/[-_.]+$/, '');
}
