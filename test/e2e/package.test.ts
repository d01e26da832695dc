import * as fs from 'fs';
import * as path from 'path';
import { GitRepository } from './harness';
import { buildPackages, JSII_ENV, NO_SCRIPTS } from '../languages/packages';
import { typeScriptYaml } from '../languages/program';
import { docBlock, filesOf } from '../support/docs';
import { outsideCheckout, readFiles, ROOT } from '../support/files';
import { run } from '../support/programs';

const APP_REPO = fs.readFileSync(path.join(ROOT, 'examples', 'app-repo', 'main.ts'), 'utf8');
const WEB = filesOf('docs/migrating.md')['argocd/web.yaml'];

/** The library works beside this cdk8s-plus, and so does its command. */
async function expectToWorkBeside(plus: string, cwd: string) {
  fs.writeFileSync(path.join(cwd, 'plus.mts'), APP_REPO.replace('cdk8s-plus-28', plus));
  await run('tsx', ['plus.mts'], { cwd });
  expect(readFiles(path.join(cwd, 'dist'))['application.k8s.yaml']).toContain('shop.k8s.yaml');
  expect(
    await run(path.join(cwd, 'node_modules', '.bin', 'cdk8s-argocd'), ['import', '-'], { cwd, input: WEB }),
  ).toContain('new ArgoHelmApplication');
}

test.concurrent(
  "the README's commands install the tarball outside the checkout, beside cdk8s-plus-28 and a newer one",
  async () => {
    const cwd = outsideCheckout({ 'package.json': '{}', ...filesOf('README.md') });
    await run('bash', ['-euc', docBlock('install')], { cwd, env: { CLONE: ROOT, ...NO_SCRIPTS } });
    expect(readFiles(path.join(cwd, 'dist'))['apps.k8s.yaml']).toContain('limits: null');
    await run('npm', ['install', 'cdk8s-plus-28', 'cdk8s-plus-33'], { cwd });
    for (const plus of ['cdk8s-plus-28', 'cdk8s-plus-33']) await expectToWorkBeside(plus, cwd);
  },
);

test.concurrent(
  'so does a git URL',
  async () => {
    const names = (await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT }))
      .split('\0')
      .filter((name) => name && fs.existsSync(path.join(ROOT, name)));
    const repository = new GitRepository();
    await repository.commit(Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(ROOT, name))])));
    const cwd = outsideCheckout({ 'package.json': '{}' });
    await run('npm', ['install', `git+${repository.url}`, 'cdk8s-plus-28', 'cdk8s-plus-33'], { cwd });
    for (const plus of ['cdk8s-plus-28', 'cdk8s-plus-33']) await expectToWorkBeside(plus, cwd);
  },
  480_000,
);

test.concurrent('Python gives the YAML that TypeScript gives', async () => {
  const cwd = outsideCheckout({ 'main.py': docBlock('python') });
  await buildPackages(path.join(cwd, 'dist'), 'python');
  await run('python3', ['-m', 'venv', 'venv'], { cwd });
  const env = { ...JSII_ENV, CLONE: cwd, PATH: `${cwd}/venv/bin${path.delimiter}${process.env.PATH}` };
  expect(await run('bash', ['-euc', docBlock('python-install')], { cwd, env })).toBe(`${typeScriptYaml()}\n`);
});
