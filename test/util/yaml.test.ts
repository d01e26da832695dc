import { readObjects, readSeparateObjects } from '../../src/util/yaml/objects';
import { readYaml } from '../../src/util/yaml/reader';

test.each([
  ["m:\n  note: 'one\n  two'\n", { m: { note: 'one two' } }],
  ['m:\n  note: "one\ntwo"\n', { m: { note: 'one two' } }],
  ['m:\n  a: [\n  1,\n  2\n  ]\n', { m: { a: [1, 2] } }],
  ['m:\n  a: {\n  b: 1\n}\n', { m: { a: { b: 1 } } }],
  ['a: "x"# note\nb: [1]# note\n', { a: 'x', b: [1] }],
  ['a: [b: 1, c]\n', { a: [{ b: 1 }, 'c'] }],
  ['a:\n- b:\n  -\n- c\n', { a: [{ b: [null] }, 'c'] }],
  ['a:\n- - # none\n\n-\n  c: 1\n', { a: [[null], { c: 1 }] }],
  ['a:\n- |\n  -\n- "\\N"\n', { a: ['-\n', '\x85'] }],
  ['a: &x\nb: *x\n&y c: *y\n', { a: null, b: null, c: 'c' }],
  ['a: !!str\n  1\n!!merge <<: { b: 2 }\n', { a: '1', b: 2 }],
  ['2: a\n1: b\n2: c\n', { 1: 'b', 2: 'c' }],
])('%j is read as Go reads it', (text, data) => {
  expect(readYaml(text).map((document) => document.data)).toEqual([data]);
});

test.each([
  ['---a: 1\n', 'line 1: text follows --- with no space'],
  ['a: !!str\n&x b: 1\n', 'line 1: YAML readers disagree on an anchor and a tag'],
  ['a: [\nb\nc\n]\n', 'line 3: put a comma before this line'],
  ['a: 1\nb: *x\n', 'line 2: not valid YAML: this alias has no anchor'],
  ['a: &x [*x]\n', 'line 1: the alias *x is inside its own anchor'],
])('%j is refused', (text, message) => {
  expect(() => readYaml(text)).toThrow(message);
});

test('a value has its line, and one that is absent that of its parent', () => {
  const [, { lineOf }] = readYaml('a: 1\r\n---\r\n# note\r\nb:\r\n  - c\r\n  - d: [\r\n    e]\r\n');
  const paths = [[], ['b'], ['b', 0], ['b', 1, 'd'], ['b', 1, 'd', 0], ['b', 1, 'absent', 'deeper']];
  expect(paths.map(lineOf)).toEqual([4, 4, 5, 6, 7, 6]);
});

test('each document has its comments, and a # in a scalar is none', () => {
  const text = '# 1\na: "# no" # 2\nb: | # 3\n  # no\nc: d#no\n# 6\n---\n# 8\ne: [f, # 9\n  g]\n';
  const comments = readYaml(text).map((document) => document.comments());
  const commentAt = (line: number) => ({ line, text: `# ${line}`, isAlone: [1, 6, 8].includes(line) });
  const numbered = (...lines: number[]) => lines.map(commentAt);
  expect(comments).toEqual([numbered(1, 2, 3, 6), numbered(8, 9)]);
});

describe('objects with no --- between them', () => {
  const object = (name: string) => `apiVersion: v1\nkind: Secret\nmetadata:\n  name: ${name}\n`;

  test("are an error in a user's file, and the last counts in a chart's output", () => {
    expect(() => readSeparateObjects(object('a') + object('b'))).toThrow('line 5: a second object starts here');
    expect(readObjects(object('a') + object('b')).map((found) => found.object.metadata)).toEqual([{ name: 'b' }]);
  });

  test('one key that is written twice is no second object', () => {
    expect(readSeparateObjects(`${object('a')}kind: Secret\n`)).toHaveLength(1);
  });
});
