import * as path from 'path';
import { readFiles } from './support/files';
import { EXAMPLES, synthExample } from './support/programs';

// The e2e suite proves that this output is right. The snapshots hold it still from one release to the next.
test.each(EXAMPLES)('%s gives its golden output', async (name) => {
  const files = Object.entries(readFiles(await synthExample(name))).filter(([file]) => ['dist', 'out'].includes(file.split(path.sep)[0]));
  expect(files.length).toBeGreaterThan(0);
  for (const [file, text] of files) expect(text).toMatchSnapshot(file);
});
