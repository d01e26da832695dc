/** The lists of a project, by the rules of Argo CD's `ValidateProject`. */
import { Problems } from './check';
import { IN_CLUSTER } from '../model/application';
import { ProjectEntry } from '../model/entry';
import { ArgoDestinationServiceAccount, ArgoSyncWindow } from '../model/fields/project';
import { Problem, warning } from '../model/finding';
import { isGlob } from '../model/glob';
import { keyOfDestination } from '../model/project-rules';
import { quote } from '../util/errors';
import { KeyPath } from '../util/json';

/** Only Argo CD's own API validates a project. One that kubectl or a parent applies works, so this is no error. */
export function refusedByApi(at: KeyPath, fault: string, fix: string): Problem {
  return warning(at, `${fault}, so Argo CD's UI and CLI cannot change the project or give it a token`, fix);
}

export function* checkProjectEntries({ manifest: { spec } }: ProjectEntry): Problems {
  for (const [index, { server = '', name, namespace }] of (spec.destinations ?? []).entries()) {
    const at = ['spec', 'destinations', index];
    const subject = `destinations[${index}]`;
    if (!server && !name) {
      const fix = `give a server, such as "${IN_CLUSTER}", or a name`;
      yield warning(at, `${subject} names no cluster, so it allows nothing`, fix);
    } else if (!name && server.endsWith('/')) {
      const cause = `${subject} has a server that ends in "/", and Argo CD compares it with addresses that do not`;
      yield warning([...at, 'server'], cause, 'remove the "/"');
    }
    if ([server, name, namespace].includes('!*')) yield refusedByApi(at, `${subject} has "!*"`, 'remove it');
  }
  if (spec.sourceRepos?.includes('!*')) {
    yield refusedByApi(['spec', 'sourceRepos'], 'sourceRepos has "!*"', 'remove it');
  }

  for (const [index, account] of (spec.destinationServiceAccounts ?? []).entries()) {
    const fault = faultInAccount(account);
    const at = ['spec', 'destinationServiceAccounts', index];
    if (fault) yield refusedByApi(at, `destinationServiceAccounts[${index}] ${fault}`, 'correct it');
  }
}

function faultInAccount(account: ArgoDestinationServiceAccount): string | undefined {
  const { server, namespace = '', defaultServiceAccount } = account;
  const badPattern = [server, namespace].find((pattern) => pattern.includes('!') || !isGlob(pattern));
  if (badPattern !== undefined) return `has ${quote(badPattern)}, and takes only a glob with no "!"`;
  const isName = defaultServiceAccount.trim() !== '' && !/[!*[\]{}\\/]/.test(defaultServiceAccount);
  return isName ? undefined : `has ${quote(defaultServiceAccount)}, which is no service account`;
}

export function* checkProjectRepeats({ manifest: { spec } }: ProjectEntry): Problems {
  const { destinations = [], destinationServiceAccounts = [], roles = [], syncWindows = [] } = spec;
  yield* checkRepeats(['spec', 'destinations'], 'destination', destinations.map(keyOfDestination));
  yield* checkRepeats(['spec', 'sourceRepos'], 'repository', spec.sourceRepos);
  yield* checkRepeats(['spec', 'sourceNamespaces'], 'source namespace', spec.sourceNamespaces);
  yield* checkRepeats(['spec', 'syncWindows'], 'sync window', syncWindows.map(keyOfWindow));
  const accounts = destinationServiceAccounts.map(keyOfDestination);
  yield* checkRepeats(['spec', 'destinationServiceAccounts'], 'service account for', accounts);

  const roleNames = roles.map(({ name }) => name);
  yield* checkRepeats(['spec', 'roles'], 'role', roleNames);
  for (const [index, { policies = [], groups }] of roles.entries()) {
    const evenlySpaced = policies.map((policy) => policy.replace(/ *, */g, ', '));
    yield* checkRepeats(['spec', 'roles', index, 'policies'], 'policy', evenlySpaced);
    yield* checkRepeats(['spec', 'roles', index, 'groups'], 'group', groups);
  }
}

function* checkRepeats(at: KeyPath, what: string, keys: readonly string[] = []): Problems {
  const seen = new Set<string>();
  for (const [index, key] of keys.entries()) {
    if (seen.has(key)) yield refusedByApi([...at, index], `the ${what} ${quote(key)} is given twice`, 'keep one');
    seen.add(key);
  }
}

function keyOfWindow(window: ArgoSyncWindow): string {
  const { kind, schedule, duration, timeZone = '', applications = [], namespaces = [], clusters = [] } = window;
  const selectors = [applications, namespaces, clusters].join(window.andOperator ? ' and ' : ' or ');
  return `${kind} ${schedule} ${duration} ${timeZone} for ${selectors}`;
}
