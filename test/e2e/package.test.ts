import * as path from 'path';
import { docBlock, filesOf } from '../support/docs';
import { outsideCheckout, readFiles, ROOT } from '../support/files';
import { run } from '../support/programs';

test('the README\'s install commands work outside the checkout, and its program runs there', async () => {
  const cwd = outsideCheckout({ 'package.json': '{}', ...filesOf('README.md') });
  await run('bash', ['-euc', docBlock('install')], { cwd, env: { CLONE: ROOT } });
  expect(readFiles(path.join(cwd, 'dist'))['apps.k8s.yaml']).toContain('limits: null');
});
