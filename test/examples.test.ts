import { docBlock } from './support/docs';
import { EXAMPLES, expectGoldenOutput, NEEDS_HELM, synthExample } from './support/examples';
import { readFiles } from './support/files';

// The end-to-end suite proves that this output is right. The snapshots hold it still from one release to the next.
test.each(EXAMPLES.filter((name) => name !== NEEDS_HELM))('%s gives its golden output', (name) =>
  expectGoldenOutput(name),
);

test('the README shows the platform example as it is', async () => {
  expect(docBlock('platform-diagram')).toBe(readFiles(await synthExample('platform'))['out/prod.mmd']);
});
