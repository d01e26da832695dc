import { execFileSync } from 'child_process';
import * as fs from 'fs';
import * as path from 'path';

export const TOOLS = process.env.E2E_TOOLS ?? path.join(__dirname, '..', '..', '..', '.tools');

/** Installs each file of test/e2e/environments, unless it is installed as it stands. */
export default function install() {
  const environments = path.join(__dirname, '..', 'environments');
  for (const name of fs.readdirSync(environments)) {
    const file = path.join(environments, name);
    const prefix = path.join(TOOLS, path.parse(name).name);
    const installed = path.join(prefix, 'installed.yml');
    if (fs.existsSync(installed) && fs.readFileSync(installed).equals(fs.readFileSync(file))) continue;
    fs.rmSync(prefix, { recursive: true, force: true });
    execFileSync('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, '--file', file], {
      stdio: 'inherit',
    });
    fs.copyFileSync(file, installed);
  }
}
