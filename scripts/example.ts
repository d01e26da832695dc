import { spawnSync } from 'child_process';
import * as fs from 'fs';
import * as path from 'path';

const examples = path.join(__dirname, '..', 'examples');
const names = fs.readdirSync(examples).filter((name) => fs.existsSync(path.join(examples, name, 'cdk8s.yaml')));
const [name] = process.argv.slice(2);

if (!names.includes(name)) {
  console.error(`Name an example: npm run example -- ${names.join(' | ')}`);
  process.exit(2);
}
const { status } = spawnSync(
  process.execPath,
  [path.join(__dirname, '..', 'node_modules', 'cdk8s-cli', 'bin', 'cdk8s'), 'synth', '--no-check-upgrade'],
  {
    cwd: path.join(examples, name),
    stdio: 'inherit',
  },
);
if (status === 0) console.log(`The manifests are in examples/${name}/dist`);
process.exit(status ?? 1);
