// Usage: npm run compat -- COMMIT. Builds that commit's API, and fails if the present one breaks it.
import { execFileSync, spawnSync } from 'child_process';
import * as fs from 'fs';
import * as path from 'path';

const [commit] = process.argv.slice(2);
if (!commit) {
  console.error('Name the released commit: npm run compat -- COMMIT');
  process.exit(2);
}
const root = path.join(__dirname, '..');
const released = path.join(root, '.tmp', 'released');
fs.rmSync(released, { recursive: true, force: true });
fs.mkdirSync(released, { recursive: true });

const archive = execFileSync('git', ['archive', '--end-of-options', commit, 'src', 'package.json', 'tsconfig.json', 'README.md'], { cwd: root, maxBuffer: 2 ** 28 });
execFileSync('tar', ['-x', '-C', released], { input: archive });
execFileSync('jsii', ['--silence-warnings=reserved-word'], { cwd: released, stdio: 'inherit' });
execFileSync('projen', ['compile'], { cwd: root, stdio: 'inherit' });
process.exit(spawnSync('jsii-diff', [released, root, '--keys'], { stdio: 'inherit' }).status ?? 1);
