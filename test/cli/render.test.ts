import { scratch } from '../support/files';
import { attempt } from '../support/programs';

const application = (name: string, source: object) => JSON.stringify({
  apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name }, spec: { project: 'default', destination: {}, source },
});
const render = (files: Record<string, string>, ...flags: string[]) => attempt('cdk8s-argocd', ['render', scratch(files), '--cache-dir', scratch(), ...flags]);

test('what cannot be rendered is listed as skipped', async () => {
  const { status, stderr } = await render({
    'a.json': application('a', { repoURL: 'file:///absent', path: 'a', plugin: {} }),
    'b.json': application('b', { repoURL: 'file:///absent', path: 'a', kustomize: { namePrefix: 'a' } }),
    'c.json': '{ "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": { "name": "c" } }',
  });
  expect([status, stderr]).toEqual([0, expect.stringMatching(/ApplicationSet c[^]*a: note: skipped .* plugin[^]*b: note: skipped .* Kustomize[^]*0 rendered, 3 skipped, 0 failed/)]);
});

test('a missing Helm names the Application, and a name cannot lead out of the folder', async () => {
  const source = { repoURL: 'http://user:s3cret@127.0.0.1:1', chart: 'web', targetRevision: '1.0.0' };
  const { status, stderr } = await render({ 'a.json': application('web', source), 'b.json': application('../up', source) }, '--helm-executable', 'no-such-helm');
  expect([status, stderr]).toEqual([1, expect.stringMatching(/b.json:1: error: name "..\/up" is not valid[^]*web: error: .*no-such-helm is not on PATH/)]);
  expect(stderr).not.toContain('s3cret');
});

test.each([['--jobs', '0'], ['--kube-version', 'new']])('%s %s is a wrong command line', async (...flags) => expect((await render({}, ...flags)).status).toBe(2));
