import * as fs from 'fs';
import * as path from 'path';
import { parseAllDocuments } from 'yaml';
import { Cluster } from './harness';
import { docBlock, filesOf } from '../support/docs';
import { ROOT, scratch } from '../support/files';
import { importFiles, meaning, runProgram } from '../support/importer';
import { run } from '../support/programs';

// No Argo CD runs here, so no repository of these manifests is ever fetched.
const cluster = new Cluster();

test('the migration guide ends in an empty diff, from files and from the cluster', async () => {
  await cluster.installCrds('v3.5.1');
  const cwd = scratch({ 'argocd/web.yaml': filesOf('docs/migrating.md')['argocd/web.yaml'] });
  await cluster.kubectl('apply', '-f', path.join(cwd, 'argocd'));
  expect(await cluster.shell(docBlock('migrate'), { cwd })).not.toContain('diff');
  const live = await cluster.kubectl('get', 'applications,appprojects', '-o', 'yaml');
  expect(await run('cdk8s-argocd', ['import', '-'], { input: live })).toBe(
    fs.readFileSync(path.join(cwd, 'main.ts'), 'utf8'),
  );
});

/** The faults that the sample is known to hold. */
const TRUE_FAULTS = [
  /error: the placeholder <\w+> must be filled in/,
  /error: spec.source.repoURL is empty/,
  /error: spec.generators\[\d\].matrix.generators is missing/,
  /error: spec.source.helm.values cannot be read by Helm/,
  /error: .* has "\{\{ .path.\w+ \}\}", but no element has that parameter/,
  /error: .* has "\{\{ .path \}\}", which is a map/,
];

test('each real manifest imports, type-checks and means the same, or is refused for a true fault', async () => {
  const folder = process.env.ARGOCD_MANIFESTS;
  if (!folder) throw new Error('Set ARGOCD_MANIFESTS to a folder of real Argo CD manifests');
  const files = (fs.readdirSync(folder, { recursive: true }) as string[])
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => path.join(folder, name));
  const results = [];
  for (const file of files) results.push({ file, ...(await importFiles(file)) });
  const imported = results.filter(({ isOk }) => isOk);
  const errors = results.flatMap(({ said }) => said.split('\n')).filter((line) => line.includes(': error: '));
  expect(errors.filter((line) => !TRUE_FAULTS.some((fault) => fault.test(line)))).toEqual([]);
  expect(imported.length).toBeGreaterThan(files.length * 0.75);

  const inOrder = (objects: any[]) =>
    objects.map(meaning).sort((a, b) => (a.kind + a.name).localeCompare(b.kind + b.name));
  for (const { file, code } of imported) {
    const given = parseAllDocuments(fs.readFileSync(file, 'utf8'), { uniqueKeys: false }).map((document) =>
      document.toJS(),
    );
    expect({ file, objects: inOrder(runProgram(code)) }).toEqual({
      file,
      objects: inOrder(given.filter((object) => object?.apiVersion?.startsWith('argoproj.io/'))),
    });
  }
  const compilerOptions = {
    strict: true,
    noEmit: true,
    noUnusedLocals: true,
    module: 'node16',
    skipLibCheck: true,
    types: [],
    rootDir: ROOT,
  };
  await run('tsc', [
    '-p',
    scratch({
      ...Object.fromEntries(imported.map(({ code }, i) => [`${i}.ts`, code])),
      'tsconfig.json': JSON.stringify({ compilerOptions }),
    }),
  ]);
  process.stderr.write(
    `${imported.length} of ${files.length} files imported, with ${imported.flatMap(({ code }) => code.match(/addJsonPatch/g) ?? []).length} JSON patches\n`,
  );
});
