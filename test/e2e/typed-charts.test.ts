/** The loop of docs/typed-charts.md, on the example. */
import * as fs from 'fs';
import * as path from 'path';
import { parse } from 'yaml';
import { freePort, Processes, toolEnv } from './harness';
import { checkoutWith, commit, git } from '../support/checkouts';
import { docBlock } from '../support/docs';
import { readFiles, ROOT, scratch, writeFiles } from '../support/files';
import { objectsIn } from '../support/manifests';
import { attempt, run } from '../support/programs';

const EXAMPLE = readFiles(path.join(ROOT, 'examples', 'typed-chart'));
const env = { ...toolEnv(), XDG_CACHE_HOME: scratch() };
let processes: Processes | undefined;
afterAll(() => processes?.stop());

test('the page shows the example as it is', () => {
  expect(EXAMPLE['charts/Chart.yaml']).toContain(docBlock('pinned-charts'));
  expect(EXAMPLE['main.ts']).toContain(docBlock('typed-values'));
});

test('typed values reach Helm, a bump stops the compile, and diff shows the rest', async () => {
  const port = String(await freePort());
  const sources = Object.entries(EXAMPLE).filter(([name]) => !name.startsWith('dist/'));
  const files = Object.fromEntries(sources.map(([name, text]) => [name, text.replaceAll('8879', port)]));
  const origin = scratch();
  await git(origin, 'init', '--bare');
  const cwd = await checkoutWith(files, origin);
  processes = new Processes(scratch(files));
  processes.start('charts', process.execPath, ['--import', 'tsx', 'serve.ts'], env);
  await processes.ready('charts', async () => expect(processes!.log('charts')).toContain('Serving'));

  const shell = (script: string) => attempt('bash', ['-ec', script], { cwd, env });
  const { steps } = parse(docBlock('bump-workflow')).jobs.synth;
  const runStep = (name: string) => shell(steps.find(({ id }: any) => id === name).run);
  const replaceIn = (name: string, old: string, now: string) =>
    writeFiles(cwd, { [name]: fs.readFileSync(path.join(cwd, name), 'utf8').replace(old, now) });

  expect(await shell(`${docBlock('types-command').trim()} --check`)).toMatchObject({ status: 0 });
  expect(await runStep('synth')).toMatchObject({ status: 0 });
  const [{ spec }] = objectsIn(await run('cdk8s-argocd', ['render', 'dist', '--strict'], { cwd, env }));
  expect(spec.template.metadata.annotations).toEqual({ 'prometheus.io/scrape': 'true' });
  expect(spec.template.spec).not.toHaveProperty('securityContext');
  await commit(cwd);

  await git(cwd, 'checkout', '-b', 'bump');
  replaceIn('charts/Chart.yaml', 'version: 1.0.0', 'version: 2.0.0');
  await commit(cwd);
  await git(cwd, 'push', '--set-upstream', 'origin', 'bump');
  expect((await runStep('synth')).stdout).toContain(docBlock('dropped-key').trim());

  replaceIn('main.ts', 'replicaCount', 'replicas');
  expect(await runStep('synth')).toMatchObject({ status: 0 });
  expect(await runStep('push')).toMatchObject({ status: 0 });
  expect(await git(origin, 'show', 'bump:dist/apps.k8s.yaml')).toContain('targetRevision: 2.0.0');
  const report = await run('cdk8s-argocd', ['diff', 'dist', '--base', 'main'], { cwd, env });
  expect(report).toContain('example.com/web 1.0.0 → 2.0.0');
  expect(report).not.toContain('spec.replicas');
});
