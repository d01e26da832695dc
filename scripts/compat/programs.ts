/** Programs that were written for a release. Their output goes to the folder `manifests` of `work`. */
import { execFileSync } from 'child_process';
import * as fs from 'fs';
import { createRequire } from 'module';
import * as path from 'path';
import { filesBeneath } from './compare';
import { TOOLS } from '../../test/e2e/harness/install';

// There are hundreds of programs, and a process for each would take minutes.
const load = createRequire(__filename);

/** A new error is allowed for what certainly fails in Argo CD. These manifests do, so they have no output to compare. */
const CERTAIN_FAILURES = [
  // Its source's path is {{ .path }}, which prints as "map[…]".
  'applicationset__examples__git-generator-directory__excludes__git-directories-exclude-example.yaml',
];

export function runExamples(examples: string, work: string): void {
  const names = fs.readdirSync(examples).filter((name) => fs.existsSync(path.join(examples, name, 'cdk8s.yaml')));
  const PATH = [path.join(TOOLS, 'current', 'bin'), process.env.PATH].join(path.delimiter);
  for (const name of names) {
    const cwd = path.join(work, 'examples', name);
    fs.cpSync(path.join(examples, name), cwd, { recursive: true });
    const env = { ...process.env, PATH, CDK8S_OUTDIR: path.join(work, 'manifests', 'examples', name) };
    execFileSync('tsx', ['main.ts'], { cwd, env, stdio: 'pipe' });
  }
}

/** What a release's importer writes for each file, by that file's path. A file that it refuses has none. */
export async function importedPrograms(released: string, manifests: string): Promise<Map<string, string>> {
  const { main } = load(path.join(released, 'lib', 'cli', 'main')) as { main(argv: string[]): Promise<void> };
  const out = path.join(released, 'imported.ts');
  const programs = new Map<string, string>();
  const isCompared = (file: string): boolean =>
    file.endsWith('.yaml') && !CERTAIN_FAILURES.includes(path.basename(file));
  for (const name of filesBeneath(manifests).filter(isCompared)) {
    fs.rmSync(out, { force: true });
    const unmute = mute('error');
    await main(['node', 'cdk8s-argocd', 'import', path.join(manifests, name), '--keep-going', '--out', out]);
    unmute();
    if (fs.existsSync(out)) programs.set(name, fs.readFileSync(out, 'utf8'));
  }
  if (programs.size === 0) throw new Error(`the released importer wrote no program for ${manifests}`);
  return programs;
}

/** Each runs twice: with sorted keys, and with `CDK8S_DISABLE_SORT`, which shows the order that we write them in. */
export function runPrograms(programs: ReadonlyMap<string, string>, work: string): void {
  const unmute = mute('warn');
  for (const [name, code] of programs) {
    for (const order of ['sorted', 'unsorted']) {
      const file = path.join(work, order, `${name}.ts`);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, code);
      process.env.CDK8S_OUTDIR = path.join(work, 'manifests', order, name);
      process.env.CDK8S_DISABLE_SORT = order === 'unsorted' ? 'true' : '';
      load(file);
    }
  }
  delete process.env.CDK8S_DISABLE_SORT;
  unmute();
}

function mute(level: 'warn' | 'error'): () => void {
  const original = console[level];
  console[level] = () => {};
  return () => {
    console[level] = original;
  };
}
