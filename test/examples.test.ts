import { EXAMPLES, expectGoldenOutput, NEEDS_HELM } from './support/examples';

// The end-to-end suite proves that this output is right. The snapshots hold it still from one release to the next.
test.each(EXAMPLES.filter((name) => name !== NEEDS_HELM))('%s gives its golden output', (name) => expectGoldenOutput(name));
