/** `diff` leaves out what cannot have changed. That must never change its report. */
import * as fs from 'fs';
import * as path from 'path';
import { CURRENT, toolEnv } from './harness';
import { checkoutWith, git, ORIGIN } from '../support/checkouts';
import { Files, scratch, writeFiles } from '../support/files';
import { applicationOf, configMapOf, setOf, yamlOf } from '../support/manifests';
import { attempt, withPath } from '../support/programs';
import { Random } from '../support/random';

const map = (name: string, value = 'old') => yamlOf(configMapOf(name, { value }));
const app = (name: string, source: object, namespace = name) =>
  applicationOf(
    name,
    { repoURL: ORIGIN, ...source },
    { destination: { name: 'in-cluster', namespace }, syncPolicy: { automated: { prune: true } } },
  );
const template = (name: string, value: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name} }\ndata: { value: {{ ${value} | toJson | quote }} }\n`;
const chart = (name: string, more = '') => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;

const APPLICATIONS = [
  app('helm', {
    path: 'chart',
    helm: { valueFiles: ['../values/helm.yaml', '/values/optional.yaml'], ignoreMissingValueFiles: true },
  }),
  app('file', { path: 'chart', helm: { fileParameters: [{ name: 'text', path: '../values/text.txt' }] } }),
  app('globbed', { path: 'chart', helm: { valueFiles: ['/values/many/*.yaml'] } }),
  app('umbrella', { path: 'umbrella' }),
  {
    ...app('ref', {}),
    spec: {
      ...app('ref', {}).spec,
      source: undefined,
      sources: [
        { repoURL: ORIGIN, path: 'chart', helm: { valueFiles: ['$config/values/ref.yaml'] } },
        { repoURL: ORIGIN, ref: 'config' },
      ],
    },
  },
  app('overlay', { path: 'overlays/prod' }),
  app('component', { path: 'overlays/dev', kustomize: { components: ['../../component'] } }),
  app('plain', { path: 'plain', directory: { recurse: true } }),
  app('twin', { path: 'twin' }, 'plain'),
  app('jsonnet', { path: 'jsonnet', directory: { jsonnet: { libs: ['libs'] } } }),
  app('parent', { path: 'parent' }, 'argocd'),
  setOf('teams', {
    generators: [{ git: { repoURL: ORIGIN, revision: 'HEAD', files: [{ path: 'teams/*.json' }] } }],
    template: { metadata: { name: 'team-{{team}}' }, spec: app('{{team}}', { path: 'overlays/prod' }).spec },
  }),
];

const BASE: Files = {
  'root.yaml': yamlOf(app('root', { path: 'apps' })),
  'apps/all.yaml': yamlOf(...APPLICATIONS),
  'chart/Chart.yaml': chart('web'),
  'chart/values.yaml': 'a: old\n',
  'chart/templates/values.yaml': template('values', '.Values'),
  'chart/templates/file.yaml': template('file', '.Files.Get ".hidden"'),
  'chart/.hidden': 'old',
  'umbrella/Chart.yaml': chart(
    'umbrella',
    'dependencies: [{ name: web, version: 1.0.0, repository: "file://../chart" }]\n',
  ),
  'values/helm.yaml': 'b: old\n',
  'values/ref.yaml': 'b: old\n',
  'values/many/a.yaml': 'b: old\n',
  'values/text.txt': 'old',
  'base/kustomization.yaml':
    'resources: [a.yaml, ../common]\nconfigMapGenerator: [{ name: made, envs: [settings.env] }]\n',
  'base/a.yaml': map('a'),
  'base/settings.env': 'A=old\n',
  'common/kustomization.yaml': 'resources: [b.yaml]\n',
  'common/b.yaml': map('b'),
  'component/kustomization.yaml':
    'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [c.yaml]\n',
  'component/c.yaml': map('c'),
  'overlays/prod/kustomization.yaml': 'resources: [../../base]\n',
  'overlays/dev/kustomization.yaml': 'resources: [../../common]\n',
  'plain/deep/d.yaml': map('d'),
  'plain/shared.yaml': map('shared'),
  'plain/namespace.yaml': yamlOf({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'helm' } }),
  'twin/shared.yaml': map('shared'),
  'twin/own.yaml': map('own'),
  'elsewhere/linked.yaml': map('linked'),
  'jsonnet/main.jsonnet':
    "{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'j' }, data: (import 'lib.libsonnet') + (import '../elsewhere/near.libsonnet') }",
  'libs/lib.libsonnet': "{ a: 'old' }",
  'elsewhere/near.libsonnet': "{ b: 'old' }",
  'parent/Chart.yaml': chart('parent'),
  'parent/templates/child.yaml': yamlOf(app('child', { path: 'child' }, 'old')),
  'child/e.yaml': map('e'),
  'teams/a.json': '{ "team": "old" }',
  'teams/b.json': '{ "team": "b" }',
  'README.md': 'old',
};

const ADDITIONS: Files = {
  'values/optional.yaml': 'c: new\n',
  'values/many/b.yaml': 'c: new\n',
  'chart/.argocd-source-helm.yaml': 'helm: { parameters: [{ name: c, value: new }] }\n',
  'child/kustomization.yaml': 'resources: [e.yaml]\nnamePrefix: new-\n',
  'twin/d.yaml': map('d'),
};

const REMOVALS = [
  'plain/shared.yaml',
  'plain/namespace.yaml',
  'teams/b.json',
  'common/b.yaml',
  'chart/templates/file.yaml',
  'parent/templates/child.yaml',
];

const EDITS: Record<string, (folder: string) => void> = Object.fromEntries([
  ...Object.entries(BASE as Record<string, string>)
    .filter(([, text]) => /\bold\b/.test(text))
    .map(([name, text]) => [
      `edit ${name}`,
      (folder: string) => writeFiles(folder, { [name]: text.replace(/\bold\b/, 'new') }),
    ]),
  ...Object.entries(ADDITIONS).map(([name, text]) => [
    `add ${name}`,
    (folder: string) => writeFiles(folder, { [name]: text }),
  ]),
  ...REMOVALS.map((name) => [
    `remove ${name}`,
    (folder: string) => fs.rmSync(path.join(folder, name), { force: true }),
  ]),
]);

async function checkoutAfter(edits: string[]) {
  const folder = await checkoutWith(BASE);
  fs.symlinkSync('../elsewhere/linked.yaml', path.join(folder, 'plain', 'linked.yaml'));
  await git(folder, 'add', '--all');
  await git(folder, 'commit', '--message=link');
  for (const edit of edits) EDITS[edit](folder);
  return folder;
}

async function reportOn(cwd: string, flags: string[] = [], env: object = {}) {
  const args = ['diff', 'root.yaml', '--base=main', '--format=json', ...flags];
  const { status, stdout } = await attempt('cdk8s-argocd', args, { cwd, env: { ...toolEnv(), ...env } });
  return { status, ...JSON.parse(stdout) };
}

test.each(Object.keys(EDITS))('%s', async (edit) => {
  const folder = await checkoutAfter([edit]);
  const whole = await reportOn(folder, ['--no-skip']);
  expect(whole.changes.length + whole.findings.length > 0).toBe(edit !== 'edit README.md');
  expect(await reportOn(folder)).toEqual(whole);
});

test.each([1, 2, 3, 4, 5, 6, 7, 8])('several edits, seed %d', async (seed) => {
  const random = new Random(seed * 7919);
  const folder = await checkoutAfter(random.times(4, () => random.pick(Object.keys(EDITS))));
  expect(await reportOn(folder)).toEqual(await reportOn(folder, ['--no-skip']));
});

test('Helm runs only for the Application that has changed, and for one that may deploy Applications', async () => {
  const spy = scratch({ helm: `#!/bin/sh\necho "$@" >> "$0.log"\nexec "$REAL_HELM" "$@"\n` });
  fs.chmodSync(path.join(spy, 'helm'), 0o755);
  const env = { ...withPath(spy, CURRENT), REAL_HELM: path.join(CURRENT, 'helm') };
  await reportOn(await checkoutAfter(['edit values/ref.yaml']), [], env);
  const releases = fs.readFileSync(path.join(spy, 'helm.log'), 'utf8').match(/(?<=--name-template[= ])\w+/g);
  expect([...new Set(releases)].sort()).toEqual(['parent', 'ref']);
});
