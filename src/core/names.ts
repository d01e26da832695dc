import { quote } from '../util/errors';

// Each function gives the problem and its fix, or nothing if the text is fine.

const DNS_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
const DNS_SUBDOMAIN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const LABEL_TEXT = /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/;
const GO_DURATION = /^[-+]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$/;

function problem(
  what: string,
  text: string,
  max: number,
  judge: string,
  pattern: RegExp,
  allowed: string,
): string | undefined {
  if (text.length > max) return `${what} ${quote(text)} has ${text.length} characters and ${judge} allows ${max}`;
  return pattern.test(text)
    ? undefined
    : `${what} ${quote(text)} is not valid: ${judge} allows ${allowed}, with a letter or digit at each end`;
}

export function objectNameProblem(name: string, what: string = 'name'): string | undefined {
  return problem(what, name, 253, 'Kubernetes', DNS_SUBDOMAIN, 'lower-case letters, digits, "-" and "."');
}

export function namespaceProblem(name: string, what: string = 'namespace'): string | undefined {
  return problem(what, name, 63, 'Kubernetes', DNS_LABEL, 'lower-case letters, digits and "-"');
}

export function releaseNameProblem(name: string): string | undefined {
  return problem('release name', name, 53, 'Helm', DNS_SUBDOMAIN, 'lower-case letters, digits, "-" and "."');
}

export function labelValueProblem(value: string, what: string): string | undefined {
  return value === ''
    ? undefined
    : problem(what, value, 63, 'Kubernetes', LABEL_TEXT, 'letters, digits, "-", "_" and "."');
}

export function labelKeyProblem(key: string, what: string = 'label'): string | undefined {
  const slash = key.indexOf('/');
  const prefix = slash < 0 ? undefined : objectNameProblem(key.slice(0, slash), `the prefix of ${what} key`);
  return prefix ?? labelValueProblem(key.slice(slash + 1) || '/', `${what} key`);
}

export function isGoDuration(text: string): boolean {
  return GO_DURATION.test(text);
}

/** The nearest valid label value, which may be empty. `+` becomes `_`, as in Helm's own labels. */
export function toLabelValue(text: string): string {
  return text
    .replace(/\+/g, '_')
    .replace(/[^-\w.]/g, '-')
    .replace(/^[-_.]+/, '')
    .slice(0, 63)
    .replace(/[-_.]+$/, '');
}
