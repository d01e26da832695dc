import { checkoutWith, ORIGIN } from '../support/checkouts';
import { docBlock } from '../support/docs';
import { Files, scratch } from '../support/files';
import { clusterSecretOf, IN_CLUSTER, objectsIn, setOf, yamlOf } from '../support/manifests';
import { attempt } from '../support/programs';

/** In the old style, which needs no Helm. */
const setWith = (name: string, ...generators: object[]) =>
  setOf('previews', {
    generators,
    template: {
      metadata: { name },
      spec: { project: 'default', destination: { server: IN_CLUSTER }, source: { repoURL: ORIGIN, path: '.' } },
    },
  });
const list = (key: string, ...values: string[]) => ({ list: { elements: values.map((value) => ({ [key]: value })) } });
const matrix = (...generators: object[]) => ({ matrix: { generators } });

async function expandIn(cwd: string, ...flags: string[]) {
  const result = await attempt('cdk8s-argocd', ['expand', 'set.yaml', ...flags], { cwd });
  return { ...result, names: objectsIn(result.stdout).map(({ metadata }) => metadata.name) };
}

const expand = (objects: object[], files: Files = {}, ...flags: string[]) =>
  expandIn(scratch({ 'set.yaml': yamlOf(...objects), ...files }), ...flags);

describe('a generator that asks a service', () => {
  const pullRequest = (repo: string) => ({ pullRequest: { github: { owner: 'retail', repo } } });

  test('is unknown, and the results of the other generators are still given', async () => {
    const set = setWith('a-{{number}}', list('number', '0'), pullRequest('web'));
    const { status, stderr, names } = await expand([set]);
    expect([status, names]).toEqual([0, ['a-0']]);
    expect(stderr).toMatch(/spec.generators\[1\] gives is unknown, since a pullRequest .* --generator-results/);
    expect(stderr).toContain('0 expanded, 1 unknown, 0 failed; 1 Application(s)');
    expect((await expand([set], {}, '--strict')).status).toBe(1);
  });

  test("takes its results from the docs' file, with the parameters that follow from them", async () => {
    const set = setWith(
      '{{repo}}-{{number}}-{{branch_slug}}-{{head_short_sha}}',
      matrix(list('repo', 'web', 'shop'), pullRequest('{{repo}}')),
    );
    const { names } = await expand(
      [set],
      { 'results.yaml': docBlock('generator-results') },
      '--generator-results',
      'results.yaml',
    );
    expect(names).toEqual(['web-12-fix-login-form-1f3a9c0d']);
  });

  test('refuses a file of another form', async () => {
    const files = { 'results.yaml': '- { generator: pullRequests, results: [] }' };
    const { status, stderr } = await expand(
      [setWith('a', pullRequest('web'))],
      files,
      '--generator-results',
      'results.yaml',
    );
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/results.yaml: \[0\].generator is .* one of pullRequest/),
    ]);
  });
});

describe('the cluster generator', () => {
  const set = setWith('a-{{name}}', { clusters: {} });
  const { metadata, stringData } = clusterSecretOf('plain', 'https://plain.example.com');
  const template = (name: string) => ({ metadata, data: { ...stringData, name, config: '{{ .config }}' } });
  const external = (name: string) => ({
    apiVersion: 'external-secrets.io/v1',
    kind: 'ExternalSecret',
    metadata: { name: 'external' },
    spec: { target: { template: template(name) } },
  });

  test('reads Secrets, ExternalSecrets and SealedSecrets', async () => {
    const sealed = {
      apiVersion: 'bitnami.com/v1alpha1',
      kind: 'SealedSecret',
      metadata: { name: 'sealed' },
      spec: { encryptedData: { config: 'AgB=' }, template: template('sealed') },
    };
    const { names } = await expand([
      set,
      clusterSecretOf('plain', 'https://a.example.com'),
      external('external'),
      sealed,
    ]);
    expect(names).toEqual(['a-external', 'a-in-cluster', 'a-plain', 'a-sealed']);
  });

  test.each([
    ['no cluster is known', []],
    ['no cluster is known', [{ ...clusterSecretOf('a', 'https://a'), metadata: { ...metadata, namespace: 'other' } }]],
    ['is itself a secret', [external('{{ .name }}')]],
    ['several clusters are named "a"', [clusterSecretOf('a', 'https://a'), clusterSecretOf('a', 'https://b')]],
  ])('is unknown if %s', async (reason, clusters) => {
    const { stderr, names } = await expand([set, ...clusters]);
    expect([names, stderr]).toEqual([[], expect.stringMatching(`unknown: .*${reason}`)]);
  });
});

test('a git generator reads the working tree, and follows the settings for hidden folders and globs', async () => {
  const folders = { git: { repoURL: ORIGIN, revision: 'HEAD', directories: [{ path: 'apps/*' }] } };
  const files = { git: { repoURL: ORIGIN, revision: 'HEAD', files: [{ path: 'envs/*.json' }] } };
  const cwd = await checkoutWith({
    'set.yaml': yamlOf(setWith('a-{{path.basenameNormalized}}', folders, files)),
    'apps/web/a': '',
    'apps/.hidden/a': '',
    'envs/a.json': '{}',
    'envs/deep/a.json': '{}',
  });
  expect((await expandIn(cwd)).names).toEqual(['a-deep', 'a-envs', 'a-web']);
  const keys = ['reposerver.include.hidden.directories', 'applicationsetcontroller.enable.new.git.file.globbing'];
  const flags = keys.flatMap((key) => ['--setting', `${key}=true`]);
  expect((await expandIn(cwd, ...flags)).names).toEqual(['a-envs', 'a-hidden', 'a-web']);
});

test('one broken set does not stop the others', async () => {
  const { status, stderr, names } = await expand([
    setWith('a', matrix(list('a', 'a'))),
    setWith('{{a}}', list('a', 'b')),
  ]);
  expect([status, names]).toEqual([1, ['b']]);
  expect(stderr).toContain('error: spec.generators[0]: a matrix takes two generators, and has 1');
});

test('a set of more than 50,000 results is refused', async () => {
  const many = (key: string) => list(key, ...Array.from({ length: 3000 }, (_, i) => `${i}`));
  const { status, stderr } = await expand([setWith('{{a}}-{{b}}', matrix(many('a'), many('b')))]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('more than 50,000 results, which is the limit')]);
});
