import * as path from 'path';
import { FIXTURES, scratch } from './support/files';
import { attempt } from './support/programs';

const PROGRAM = path.join(FIXTURES, 'programs', 'limits.js');

// Each case runs in a process of its own, where a heap of 512 MB and a time-out stop what the limit does not.
test.concurrent.each([
  ['deep values', 'deeper than 100 levels'],
  ['values that share maps', 'past 1,572,864 bytes'],
  ['values that share lists', 'deeper than 100 levels'],
  ['a sparse list', 'is undefined'],
  ['a long list', 'past 1,572,864 bytes'],
  ['a long text', 'client-side apply'],
  ['a long text of escapes', 'etcd stores'],
  ['a long text of digits', 'client-side apply'],
  ['many layers', 'release name'],
  ['long names', 'Kubernetes allows 253'],
  ['a glob of many stars', 'forbids'],
  ['a file of deep brackets', 'deeper than 100 levels'],
  ['a file of deep lists', 'deeper than 100 levels'],
  ['a file of deep maps', 'deeper than 100 levels'],
  ['a file of doubling aliases', 'aliases expand to more than'],
  ['a file of deep aliases', 'deeper than 100 levels'],
  ['a long file', 'the limit is 2,097,152 bytes'],
  ['a file of many keys', 'client-side apply'],
  ['a file of many escaped line ends', 'client-side apply'],
  ['a file of many documents', 'documents'],
  ['a file of many items', 'the limit'],
  ['a long CRD file', 'the limit is 33,554,432 bytes'],
  ['import of a long file', 'the limit is 33,554,432 bytes'],
  ['import of many items', 'the limit'],
  ['import of doubling aliases', 'aliases expand to more than'],
  ['import of aliases in many documents', 'aliases expand to more than'],
  ['import of deep braces', 'deeper than 100 levels'],
  ['import of deep values', 'name no namespace'],
  ['import of many open actions', 'name no namespace'],
  ['render of doubling aliases', 'aliases expand to more than'],
  ['check of doubling aliases', 'aliases expand to more than'],
])('%s ends in "%s"', async (name, message) => {
  const args = ['--max-old-space-size=512', PROGRAM, name];
  const { status, stderr } = await attempt(process.execPath, args, { cwd: scratch(), timeout: 100_000 });
  expect(stderr.slice(0, 3000)).toContain(message);
  expect(stderr).not.toMatch(/TypeError|RangeError|call stack|heap/);
  expect(status).toBeLessThanOrEqual(1);
});
