import { ORIGIN } from '../support/checkouts';
import { checkoutChanging, reportIn } from '../support/diff';
import { belongsTo, keyOf, KNOWN_CHANGES } from '../support/tree-changes';
import { Tree } from '../support/trees';

describe('the changes that test/e2e/fates.test.ts makes on Argo CD', () => {
  const withoutKustomize = Object.entries(KNOWN_CHANGES).filter(([title]) => !title.includes('namePrefix'));
  const cases = withoutKustomize.map(([title, make], index) => {
    const tree = new Tree(`k${index}`, ORIGIN);
    return { title, tree, ...make(tree) };
  });
  const filesOn = (side: 'before' | 'after') =>
    Object.assign({}, ...cases.map((each) => each.tree.filesOf(each[side])));
  let changes: any[];

  beforeAll(async () => {
    ({ changes } = await reportIn(await checkoutChanging(filesOn('before'), filesOn('after')), 'roots'));
  });

  test.each(cases)('$title', ({ tree, actions }) => {
    const own = changes.filter((change) => belongsTo(tree, change));
    expect(own.map((change) => [keyOf(change, tree), change.action]).sort()).toEqual(Object.entries(actions).sort());
  });
});
