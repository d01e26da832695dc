import { ApiObject, App, Chart, JsonPatch, Yaml } from 'cdk8s';
import * as argo from '../../src';
import { explain } from '../../src/model/finding';
import { Validation } from '../../src/synth/validation';
import { GIT, helmApp, newChart } from '../support/constructs';
import { scratch } from '../support/files';
import { attempt } from '../support/programs';

const { ArgoCluster, ArgoProject, ArgoRepository, ArgoRepositoryCredentials, ArgoSecretValue } = argo;

const TYPE = 'argocd.argoproj.io/secret-type';
const SERVER = 'https://prod.example.com';
const OWN = 'https://kubernetes.default.svc';
const CHARTS = 'https://charts.example.com';
const PEM = '-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n';
const KEY = PEM.replaceAll('CERTIFICATE', 'EC PRIVATE KEY');
const SEALED = Buffer.concat([Buffer.from([1, 0]), Buffer.alloc(300)]).toString('base64');
const password = ArgoSecretValue.fromExternalSecret({ store: 'vault', key: 'ci' });
const { HELM } = argo.ArgoRepositoryType;

function findingsOf(fill: (chart: Chart) => unknown) {
  const chart = newChart('3.5');
  fill(chart);
  return Validation.of(chart)
    .findings()
    .map((finding) => `${finding.level}: ${explain(finding)}`);
}

const prod = (chart: Chart, props: Partial<argo.ArgoClusterProps> = {}, id = 'prod') =>
  new ArgoCluster(chart, id, { server: SERVER, ...props });

type Case = [expected: string, fill: (chart: Chart) => unknown];

test.each<Case>([
  [
    'warning: these credentials go to every address',
    (c) => new ArgoRepositoryCredentials(c, 'a', { url: 'https://git.example.com/org', password }),
  ],
  [
    'error: Argo CD cannot read "10.0.0.1:5000/" as an address',
    (c) => new ArgoRepositoryCredentials(c, 'a', { url: '10.0.0.1:5000/', password }),
  ],
  [
    'warning: it does not get the credentials of apps/a',
    (c) => [new ArgoRepositoryCredentials(c, 'a', { url: `${CHARTS}/`, type: HELM, password }), helmApp({}, c)],
  ],
  ['warning: an SSH key does not log in', (c) => new ArgoRepository(c, 'a', { url: GIT, sshPrivateKey: password })],
  [
    'warning: a password does not log in',
    (c) => new ArgoRepository(c, 'a', { url: 'git@example.com:a.git', password }),
  ],
  [
    'warning: tlsClientCertData holds a private key',
    (c) => new ArgoRepository(c, 'a', { url: GIT, tlsClientCertData: PEM + KEY, tlsClientCertKey: password }),
  ],
  [
    'warning: tlsClientConfig.certData holds a private key',
    (c) => prod(c, { tlsClientConfig: { certData: PEM + KEY, keyData: password } }),
  ],
  ['warning: it has a username and no password', (c) => new ArgoRepository(c, 'a', { url: GIT, username: 'ci' })],
  [
    'warning: it is for an OCI registry, but its type is git',
    (c) => new ArgoRepository(c, 'a', { url: 'oci://example.com/a' }),
  ],
  [
    'warning: it takes a chart from apps/a, whose type is git',
    (c) => [new ArgoRepository(c, 'a', { url: CHARTS }), helmApp({}, c)],
  ],
  [
    'warning: it inherits the credentials of apps/b, which switches its enableOCI off',
    (c) => [
      new ArgoRepository(c, 'a', { url: 'example.com/charts', type: HELM }),
      new ArgoRepositoryCredentials(c, 'b', { url: 'example.com/', password }),
    ],
  ],
  [
    'warning: its repository apps/a is for another project',
    (c) => [
      new ArgoRepository(c, 'a', { url: CHARTS, type: HELM, password, project: ArgoProject.fromName('other') }),
      helmApp({}, c),
    ],
  ],
  [
    'warning: apps/b has the same url',
    (c) => [new ArgoRepository(c, 'a', { url: GIT }), new ArgoRepository(c, 'b', { url: GIT.replace('.git', '.GIT') })],
  ],
  [
    'error: the ExternalSecret "prod" is also defined by apps/a',
    (c) => [prod(c, { bearerToken: password }), new ArgoRepository(c, 'a', { url: GIT, metadata: { name: 'prod' } })],
  ],
  [
    'error: the cluster\'s name "prod" is also that of apps/b',
    (c) => [prod(c), prod(c, { server: 'https://b', name: 'prod' }, 'b')],
  ],
  ["warning: the cluster's server", (c) => [prod(c), prod(c, { server: `${SERVER}/` }, 'b')]],
  [
    'error: tlsClientConfig has both insecure and caData',
    (c) => prod(c, { tlsClientConfig: { insecure: true, caData: password } }),
  ],
  [
    'error: tlsClientConfig.caData is not base64',
    (c) => prod(c, { bearerToken: password, tlsClientConfig: { caData: './ca.crt' } }),
  ],
  [
    'warning: tlsClientConfig has only one of certData and keyData',
    (c) => prod(c, { tlsClientConfig: { certData: PEM } }),
  ],
  [
    'warning: it has awsAuthConfig and bearerToken',
    (c) => prod(c, { bearerToken: password, awsAuthConfig: { clusterName: 'a' } }),
  ],
  [
    'error: the value of label env, "a b" is not valid',
    (c) => prod(c, { bearerToken: password, labels: { env: 'a b' } }),
  ],
  ['warning: Argo CD reads Secrets only in its own namespace', (c) => prod(c, { metadata: { namespace: 'web' } })],
  [
    'warning: it looks like a repository or a cluster',
    (c) => ApiObject.of(prod(c)).addJsonPatch(JsonPatch.remove('/metadata/labels')),
  ],
  [
    'warning: the ciphertext of bearerToken is cut short',
    (c) => prod(c, { bearerToken: ArgoSecretValue.fromSealedSecret(SEALED.slice(0, 80)) }),
  ],
  [
    'error: apps/prod has the ciphertext of password too',
    (c) => {
      const sealed = ArgoSecretValue.fromSealedSecret(SEALED);
      return [prod(c, { bearerToken: sealed }), new ArgoRepository(c, 'a', { url: GIT, password: sealed })];
    },
  ],

  [
    'warning: the destination "prdo" is none of the clusters that are defined here; did you mean "prod"?',
    (c) => [prod(new Chart(App.of(c), 'access')), helmApp({ destination: { name: 'prdo' } }, c)],
  ],
  [`did you mean "${SERVER}"?`, (c) => [prod(c), helmApp({ destination: { server: 'https://prod.example.org' } }, c)]],
  [
    'warning: Argo CD does not manage the namespace "b" on apps/prod',
    (c) => helmApp({ destination: prod(c, { namespaces: ['a'] }).destination('b') }, c),
  ],
  [
    'error: the Helm release "web" in "a" on prod is also deployed by apps/other',
    (c) => [
      helmApp({ destination: prod(c).destination('a') }, c),
      helmApp({ destination: { server: SERVER, namespace: 'a' }, releaseName: 'web' }, c, 'other'),
    ],
  ],
  [
    'error: the project apps/p forbids the namespace "a" on "prod"',
    (c) => {
      const project = new ArgoProject(c, 'p', {
        sourceRepos: ['*'],
        destinations: [{ server: 'https://dev', namespace: '*' }],
      });
      return helmApp({ project, destination: prod(c).destination('a') }, c);
    },
  ],
  [
    'warning: unless a Secret elsewhere gives it that repository',
    (c) => helmApp({ project: new ArgoProject(c, 'p', { destinations: [{ server: '*', namespace: '*' }] }) }, c),
  ],
  [
    'warning: unless a Secret elsewhere gives it that cluster',
    (c) =>
      helmApp({ project: new ArgoProject(c, 'p', { sourceRepos: ['*'], permitOnlyProjectScopedClusters: true }) }, c),
  ],
  [
    'error: the project apps/p forbids the repository',
    (c) => {
      new ArgoRepository(c, 'a', { url: CHARTS, type: HELM });
      return helmApp({ project: new ArgoProject(c, 'p', { destinations: [{ server: '*', namespace: '*' }] }) }, c);
    },
  ],
])('%s', (expected, fill) => {
  expect(findingsOf(fill)).toEqual([expect.stringContaining(expected)]);
});

test.each<Case>([
  [
    "Argo CD's own cluster beside another",
    (c) => [prod(c), helmApp({}, c), helmApp({ destination: { name: 'in-cluster' } }, c, 'b')],
  ],
  [
    'a cluster of another instance',
    (c) => {
      const other = new Chart(App.of(c), 'other');
      new argo.ArgoInstance().applyTo(other);
      return [prod(other), helmApp({ destination: { name: 'dev' } }, c)];
    },
  ],
  [
    'a cluster that is written by hand',
    (c) => {
      const metadata = { name: 'a', labels: { [TYPE]: 'cluster' } };
      new ApiObject(c, 'dev', {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata,
        stringData: { name: 'dev', server: 'https://dev' },
      });
      return [prod(c), helmApp({ destination: { name: 'dev' } }, c)];
    },
  ],
  [
    'a root that manages itself on its own cluster, under another name',
    (c) => {
      const destination = prod(c, { server: OWN }).destination();
      return new argo.ArgoAppOfApps(c, 'root', {
        children: c,
        selfManaged: true,
        destination,
        repository: { url: GIT, path: 'dist' },
      });
    },
  ],
  [
    'a ciphertext for the whole namespace, twice',
    (c) => {
      const metadata = { annotations: { 'sealedsecrets.bitnami.com/namespace-wide': 'true' } };
      const sealed = ArgoSecretValue.fromSealedSecret(`${SEALED}\n`);
      return [
        prod(c, { bearerToken: sealed, metadata }),
        new ArgoRepository(c, 'a', { url: GIT, password: sealed, metadata }),
      ];
    },
  ],
])('nothing is said of %s', (_, fill) => {
  expect(findingsOf(fill)).toEqual([]);
});

describe('a password in an address', () => {
  const inValues = (url: string) => findingsOf((chart) => helmApp({ values: { a: [url] } }, chart));

  test.each([
    'https://ci:x77123@git.example.com/a.git',
    'https://ci:x/77123@git.example.com/a.git',
    'connect to postgres://:x77123@db:5432/a',
    'https://ghp_x77123@github.example.com/a.git',
    'https://git.example.com/a.yaml?ref=main&private_token=x77123',
  ])('%s gets a warning that does not show it', (url) => {
    const findings = inValues(url);
    expect(findings).toEqual([expect.stringMatching(/^warning: .*valuesObject.a\[0\] has a password.*ArgoRepository/)]);
    expect(findings[0]).not.toContain('77123');
  });

  test.each([
    'ssh://git@git.example.com:22/a.git',
    'git@git.example.com:team/a.git',
    'https://team@dev.example.com/a',
    'https://example.com:8443/@team/a',
    'oci://example.com:5000/a@sha256:1234',
    'postgres://a:$(PASSWORD)@db/a',
    'https://example.com/?token=${TOKEN}',
    'https://a:<path:secret#key>@example.com',
  ])('%s gets none', (url) => expect(inValues(url)).toEqual([]));

  test("a registry's address with no scheme, and a repository's own url, get one", () => {
    const chart = argo.HelmChart.fromRepository('ci:x77123@example.com/charts', 'web', '1.0.0');
    expect(findingsOf((c) => helmApp({ chart }, c))).toEqual([expect.stringContaining('repoURL has a password')]);
    const url = 'https://ci:x77123@git.example.com/a.git';
    expect(findingsOf((c) => new ArgoRepository(c, 'a', { url }))).toEqual([
      expect.stringMatching(/url has a password.*give a login as username and password/),
    ]);
  });
});

describe('Secrets in files', () => {
  const secret = (type: string | undefined, stringData?: object) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'a', namespace: 'argocd', labels: type ? { [TYPE]: type } : {} },
    stringData,
  });
  const cluster = (config: string, more = {}) => secret('cluster', { server: SERVER, config, ...more });
  const externalSecret = (labels: object, template: object) => ({
    apiVersion: 'external-secrets.io/v1beta1',
    kind: 'ExternalSecret',
    metadata: { name: 'a', namespace: 'argocd', labels },
    spec: { target: { template }, dataFrom: [{ extract: { key: 'a' } }] },
  });
  const externalCluster = (config: string) =>
    externalSecret({}, { metadata: { labels: { [TYPE]: 'cluster' } }, data: { server: '{{ .server }}', config } });
  const check = async (object: object) =>
    (await attempt('cdk8s-argocd', ['check', '.'], { cwd: scratch({ 'a.yaml': Yaml.stringify(object) }) })).stderr;

  test.concurrent.each<[string, object]>([
    ['ignores a Secret with no label', secret(undefined, { url: GIT, type: 'git', password: 'x77123' })],
    ['did you mean "repo-creds"?', secret('repocreds', { url: GIT })],
    ['the Secret that it makes will not', externalSecret({ [TYPE]: 'cluster' }, { data: { name: 'a' } })],
    ['did you mean "enableOCI"?', secret('repository', { url: 'example.com/a', type: 'helm', enableOci: 'true' })],
    ['ignores the key "insecure" here; set it on each', secret('repo-creds', { url: `${CHARTS}/`, insecure: 'true' })],
    ['cannot read insecure as a boolean', secret('repository', { url: GIT, insecure: 'yes' })],
    ['password is read as a number', secret('repository', { url: GIT, password: 77123 })],
    ['takes clusterResources for false', cluster('{}', { clusterResources: 'True' })],
    ['ignores "insecure" at the top of config', cluster('{"bearerToken":"x77123","insecure":true}')],
    ['its config is not JSON', cluster('bearerToken: x77123')],
    ['its config is not JSON', externalCluster('bearerToken: {{ .token }}')],
    ['caData is not base64', cluster(JSON.stringify({ tlsClientConfig: { caData: PEM } }))],
    ['its Secret has no server', { ...secret('cluster', {}), data: { name: 'YQ==' } }],
  ])('%s', async (expected, object) => {
    const printed = await check(object);
    expect(printed).toMatch(/^a\.yaml:\d+: /);
    expect(printed).toContain(expected);
    expect(printed).not.toContain('77123');
  });

  test.concurrent.each([
    ['{ password: *x77123 }', 'this alias has no anchor'],
    ['{ password: !x!77123 }', 'this tag cannot be read'],
    ['{ password: !x^77123 }', 'this tag cannot be read'],
    ['{ password:x77123 }', 'put a space after the colon'],
  ])('the slip in %s does not show the password', async (stringData, expected) => {
    const text = `${Yaml.stringify(secret('repository'))}stringData: ${stringData}\n`;
    const { stderr } = await attempt('cdk8s-argocd', ['check', '.'], { cwd: scratch({ 'a.yaml': text }) });
    expect(stderr).toContain(expected);
    expect(stderr).not.toContain('77123');
  });

  test.concurrent.each([
    [
      'fields that SOPS has encrypted',
      cluster('ENC[AES256_GCM,data:a]', { clusterResources: 'ENC[AES256_GCM,data:b]' }),
    ],
    ["a vault plugin's placeholder", cluster('{"tlsClientConfig":{"caData":"<caData>"}}')],
    ['keys that are all fetched', externalSecret({}, { metadata: { labels: { [TYPE]: 'repository' } } })],
    ['a template with a condition', externalCluster('{ {{ if .a }}"bearerToken": "{{ .a }}"{{ end }} }')],
    ["a template's certificate", externalCluster('{"tlsClientConfig":{"caData":"{{ .ca | b64enc }}"}}')],
  ])('nothing is said of %s', async (_, object) => {
    expect(await check(object)).toBe('1 object(s) checked: 0 error(s), 0 warning(s)\n');
  });
});
