import * as path from 'path';
import { filesOf } from '../support/docs';
import { readFiles, scratch } from '../support/files';
import { attempt } from '../support/programs';

const WEB = filesOf('docs/migrating.md')['argocd/web.yaml'];
const SKIPPED = WEB.replace('chart: web', 'path: web\n    plugin: {}').replace(/ {4}helm:\n.*\n.*\n/, '');

describe.each(['render', 'import', 'check'])('%s', (command) => {
  const run = (text: string) => attempt('cdk8s-argocd', [command, scratch({ 'good.yaml': SKIPPED, 'bad.yaml': text })]);
  const shell = (script: string) => attempt('bash', ['-o', 'pipefail', '-c', script]);

  test.each([
    [WEB + WEB, /bad.yaml:21: error: a second object starts here/],
    [WEB.replace('kind: Application', 'kind: application'), /bad.yaml:2: error: .*did you mean Application/],
    [WEB.replace(/^apiVersion.*\n/, ''), /bad.yaml:1: error: it has no apiVersion/],
    [WEB.replace(/^apiVersion.*\nkind: A/, 'kind: a'), /bad.yaml:1: error: it has no apiVersion/],
    [WEB.replace(/^kind.*\n/m, ''), /bad.yaml:1: error: it has no kind/],
    [WEB + WEB.slice(WEB.indexOf('metadata:')), /bad.yaml:21: error: a second object starts here/],
    [WEB.replace('kind: Application', 'kind: App'), /bad.yaml:2: error: .*did you mean Application/],
    [WEB.slice(WEB.indexOf('metadata:')), /bad.yaml:1: error: it has no apiVersion/],
    ['apiVersion: v1\nkind: list\nitems: []\n', /bad.yaml:2: error: .*did you mean List/],
    [WEB.replace('argoproj.io', 'argoproj'), /bad.yaml:1: error: Argo CD has only the apiVersion/],
    [WEB.replace('v1alpha1', 'v1'), /bad.yaml:1: error: Argo CD has only the apiVersion/],
  ])('slip %# beside a good file is an error', async (text, message) => {
    expect(await run(text)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  });

  test("other projects' kinds are no slips", async () => {
    const others =
      'apiVersion: app.k8s.io/v1beta1\nkind: Application\n---\napiVersion: argoproj.io/v1alpha1\nkind: Rollout\n';
    expect((await run(others)).status).toBe(0);
  });

  test.each(['-', '/dev/stdin'])('endless input on %s is refused at the limit', async (input) => {
    const { stderr } = await shell(`yes '# note' | cdk8s-argocd ${command} ${input}`);
    expect(stderr).toContain('the limit is 33,554,432 bytes');
  });
});

describe('standard output', () => {
  // More than a pipe holds.
  const MANY = Array.from({ length: 400 }, (_, i) => WEB.replace('name: web', `name: web-${i}`)).join('---\n');
  const importTo = (sink: string, files: Record<string, string>, before = '') => {
    const script = `${before} cdk8s-argocd import --keep-going . ${sink}; exit "\${PIPESTATUS[0]}"`;
    return attempt('bash', ['-c', script], { cwd: scratch(files) });
  };

  test('a closed pipe changes neither success nor failure', async () => {
    expect((await importTo('| true', { 'a.yaml': MANY })).status).toBe(0);
    const broken = 'kind: Application\na: b: c';
    expect((await importTo('| true', { 'a.yaml': MANY, 'bad.yaml': broken })).status).toBe(1);
  });

  test('a full disk is an error', async () => {
    const { status, stderr } = await importTo('>/dev/full', { 'a.yaml': WEB });
    expect([status, stderr]).toEqual([1, expect.stringContaining('cannot write to standard output: ENOSPC')]);
  });

  test('so is a disk that takes only a part', async () => {
    const { status, stderr } = await importTo('>main.ts', { 'a.yaml': MANY }, 'trap "" XFSZ; ulimit -f 1;');
    expect([status, stderr]).toEqual([1, expect.stringContaining('cannot write to standard output: EFBIG')]);
  });

  test('--out then keeps the earlier file', async () => {
    const out = scratch({ 'main.ts': 'earlier' });
    const sink = `--force --out ${path.join(out, 'main.ts')}`;
    expect((await importTo(sink, { 'a.yaml': MANY }, 'trap "" XFSZ; ulimit -f 1;')).status).toBe(1);
    expect(readFiles(out)).toEqual({ 'main.ts': 'earlier' });
  });
});
