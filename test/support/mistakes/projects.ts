import { chartWith, ErrorCase, Make, projectOf, WarningCase } from './mistake';
import { ArgoCheck } from '../../../src';
import { IN_CLUSTER } from '../manifests';

/** A project, with one Application. */
function project(spec: object, namespace?: string): Make {
  return (name, url) => [projectOf(name, spec, namespace), ...chartWith({}, { project: name })(name, url)];
}

// It is always open, if Argo CD can read it.
const windowWith = (settings: object) =>
  project({
    syncWindows: [{ kind: 'allow', schedule: '0 0 * * *', duration: '200h', applications: ['*'], ...settings }],
  });
const scheduled = (schedule: string) => windowWith({ schedule });

const roleWith =
  (settings: (project: string) => object): Make =>
  (name, url) =>
    project({ roles: [{ name: 'ci', ...settings(name) }] })(name, url);
const policyFor = (object: (project: string) => string) =>
  roleWith((name) => ({ policies: [`p, proj:${name}:ci, applications, sync, ${object(name)}, allow`] }));

const destinations = (...servers: string[]) =>
  project({ destinations: servers.map((server) => ({ server, namespace: 'default' })) });

export const PROJECT_ERRORS: ErrorCase[] = [
  {
    title: 'hours that run over midnight',
    rule: ArgoCheck.WINDOW_SCHEDULE,
    says: 'the hour "22-6" runs backwards, where Argo CD needs "22-23,0-6"',
    wrong: scheduled('0 22-6 * * *'),
    innocent: scheduled('0 22-23,0-6 * * *'),
    argoSays: /cannot parse schedule/,
  },
  {
    title: 'a word that is no day',
    rule: ArgoCheck.WINDOW_SCHEDULE,
    says: 'the day of the week "xyz" is not 0 to 6, or sun to sat',
    wrong: scheduled('0 0 * * xyz'),
    innocent: scheduled('0 0 * * Sun'),
    argoSays: /cannot parse schedule/,
  },
];

export const PROJECT_WARNINGS: WarningCase[] = [
  {
    title: "a project outside Argo CD's namespace",
    rule: ArgoCheck.PROJECT_NAMESPACE,
    says: 'only in its own namespace, "argocd"',
    wrong: project({}, 'team-a'),
    innocent: project({}, 'argocd'),
  },
  {
    title: 'a repeated destination',
    rule: ArgoCheck.PROJECT_REPEAT,
    says: 'is given twice',
    wrong: destinations(IN_CLUSTER, IN_CLUSTER),
    innocent: destinations(IN_CLUSTER, 'https://prod.example.com'),
  },
  {
    title: "a trailing slash on a project's server",
    rule: ArgoCheck.PROJECT_ENTRY,
    says: 'remove the "/"',
    wrong: destinations(IN_CLUSTER, 'https://prod.example.com/'),
    innocent: destinations(IN_CLUSTER, 'https://prod.example.com/*'),
  },
  {
    title: 'a policy for the object "*"',
    rule: ArgoCheck.PROJECT_ROLE,
    says: 'must have an object such as',
    wrong: policyFor(() => '*'),
    innocent: policyFor((name) => `${name}/*`),
  },
  {
    title: 'a group with a comma',
    rule: ArgoCheck.PROJECT_ROLE,
    says: 'needs double quotes',
    wrong: roleWith(() => ({ groups: ['cn=ci,ou=groups'] })),
    innocent: roleWith(() => ({ groups: ['"cn=ci,ou=groups"'] })),
  },
  {
    title: 'a window whose selectors are ORed',
    rule: ArgoCheck.WINDOW_SELECTORS,
    says: 'its applications or its clusters, each by itself',
    wrong: windowWith({ applications: ['web-*'], clusters: ['prod'] }),
    innocent: windowWith({ applications: ['web-*'], clusters: ['prod'], andOperator: true }),
  },
  {
    title: 'a date that never comes',
    rule: ArgoCheck.WINDOW_SCHEDULE,
    says: 'never comes',
    wrong: scheduled('0 0 30 2 *'),
    innocent: scheduled('0 0 29 2 *'),
  },
  {
    title: 'a time zone that Go does not have',
    rule: ArgoCheck.WINDOW_TIME_ZONE,
    says: 'so Argo CD uses UTC',
    wrong: windowWith({ timeZone: 'PST' }),
    innocent: windowWith({ timeZone: 'America/Los_Angeles' }),
  },
];
