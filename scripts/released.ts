import { execFileSync } from 'child_process';
import * as fs from 'fs';
import * as path from 'path';

const ROOT = path.join(__dirname, '..');

/** The commit whose programs, output and stored data must keep working. */
export const RELEASED_COMMIT = '82bbdb1';

/** Builds a commit's package, with this checkout's dependencies, and gives its folder. A build is kept for later runs. */
export function buildCommit(commit: string): string {
  const hash = execFileSync('git', ['rev-parse', '--verify', '--end-of-options', `${commit}^{commit}`], { cwd: ROOT });
  const folder = path.join(ROOT, '.tmp', 'released', String(hash).trim());
  const builtMark = path.join(folder, 'built');
  if (fs.existsSync(builtMark)) return folder;

  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  const archive = execFileSync('git', ['archive', path.basename(folder)], { cwd: ROOT, maxBuffer: 2 ** 28 });
  execFileSync('tar', ['-x', '-C', folder], { input: archive });
  execFileSync('projen', ['compile'], { cwd: folder, stdio: 'inherit' });
  fs.writeFileSync(builtMark, '');
  return folder;
}
