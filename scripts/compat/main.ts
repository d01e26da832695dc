// Usage: npm run compat -- COMMIT. Fails if today's build breaks the API or the manifests of that commit.
import { execFileSync, spawnSync } from 'child_process';
import * as fs from 'fs';
import * as path from 'path';
import { differingFiles } from './compare';
import { importedPrograms, runExamples, runPrograms } from './programs';
import install from '../../test/e2e/harness/install';
import { buildCommit } from '../released';

const ROOT = path.join(__dirname, '..', '..');

async function isCompatibleWith(commit: string, manifests: string): Promise<boolean> {
  install();
  const released = buildCommit(commit);
  execFileSync('projen', ['compile'], { cwd: ROOT, stdio: 'inherit' });
  const keepsApi = spawnSync('jsii-diff', [released, ROOT, '--keys'], { stdio: 'inherit' }).status === 0;

  const programs = await importedPrograms(released, manifests);
  // A program inside a package's folder gets that package when it imports it by name.
  const [before, after] = [released, ROOT].map((packageFolder) => {
    const work = path.join(packageFolder, '.tmp', 'compat');
    fs.rmSync(work, { recursive: true, force: true });
    runExamples(path.join(released, 'examples'), work);
    runPrograms(programs, work);
    return path.join(work, 'manifests');
  });

  const { compared, differing } = differingFiles(before, after);
  for (const file of differing) console.error(`${path.join(after, file)} differs from ${path.join(before, file)}`);
  console.log(`${compared} files from the examples and ${programs.size} imported programs: ${differing.length} differ`);
  return keepsApi && differing.length === 0;
}

async function main(commit: string | undefined, manifests: string | undefined): Promise<number> {
  if (!commit || !manifests) {
    console.error('Set ARGOCD_MANIFESTS to a folder of real manifests, and name the release: npm run compat -- COMMIT');
    return 2;
  }
  return (await isCompatibleWith(commit, manifests)) ? 0 : 1;
}

void main(process.argv[2], process.env.ARGOCD_MANIFESTS).then((status) => process.exit(status));
