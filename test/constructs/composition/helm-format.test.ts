import * as path from 'path';
import { FIXTURES, scratch } from '../../support/files';
import { attempt } from '../../support/programs';

async function warningsOf(format: 'plain' | 'helm', ...args: string[]) {
  const app = ['node', path.join(FIXTURES, 'programs', 'set-and-root.js'), ...args].join(' ');
  const flags = format === 'helm' ? ['--format', 'helm', '--chart-version', '1.0.0'] : [];
  const { status, stderr } = await attempt('cdk8s', ['synth', '--no-check-upgrade', '--app', app, ...flags], {
    cwd: scratch(),
  });
  expect(status).toBe(0);
  return stderr.match(/Warning: .*/g) ?? [];
}

test('under --format helm, a set and a root are told what would go wrong', async () => {
  expect((await warningsOf('helm')).sort()).toEqual([
    expect.stringMatching(/top\/root: .*--format helm.*set repository.path to "dist\/templates"/),
    expect.stringMatching(/top\/web: .*--format helm.*Helm would replace "{{ .env }}"/),
  ]);
});

test('there is no warning once that advice is followed, nor in the plain format', async () => {
  expect(await warningsOf('helm', 'advised')).toEqual([]);
  expect(await warningsOf('plain')).toEqual([]);
});
