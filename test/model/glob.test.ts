// test/e2e/project.test.ts holds the matching against real Argo CD.
import { escapeGlob, matchesGlob } from '../../src/model/glob';
import { Random } from '../support/random';

test.each([
  { glob: 'web', matches: ['web'], misses: ['', 'Web', 'web2', 'my-web'] },
  { glob: 'web-*', matches: ['web-', 'web-a', 'web-a/b'], misses: ['web', 'my-web-a'] },
  { glob: 'w?b', matches: ['web', 'w/b'], misses: ['wb', 'weeb'] },
  { glob: '[a-cx]1', matches: ['a1', 'c1', 'x1'], misses: ['d1', '-1', '1'] },
  { glob: '[!a-c]', matches: ['d', '!'], misses: ['b', '', 'dd'] },
  { glob: '{api,web{,-*}}', matches: ['api', 'web', 'web-a'], misses: ['', 'apiweb', 'api-a'] },
  { glob: 'a,b}', matches: ['a,b}'], misses: ['a', 'b'] },
  { glob: '\\*\\[a', matches: ['*[a'], misses: ['x[a'] },
  { glob: '[a', matches: [], misses: ['[a', 'a'] },
  { glob: '{a,b', matches: [], misses: ['a', '{a,b'] },
])('$glob', ({ glob, matches, misses }) => {
  expect([...matches, ...misses].filter((text) => matchesGlob(glob, text))).toEqual(matches);
});

test.each([
  ['a/*', 'a/b', true],
  ['a/*', 'a/b/c', false],
  ['a/**', 'a/b/c', true],
  ['a?b', 'a/b', false],
])('with a separator, %s against %s is %s', (glob, text, expected) => {
  expect(matchesGlob(glob, text, '/')).toBe(expected);
});

test('an escaped text matches itself, and nothing longer', () => {
  const random = new Random(1);
  for (const text of random.times(500, () => random.text([...'ab*?[]{},\\!-/']))) {
    const glob = escapeGlob(text);
    expect([text, matchesGlob(glob, text), matchesGlob(glob, `${text}a`)]).toEqual([text, true, false]);
  }
});
