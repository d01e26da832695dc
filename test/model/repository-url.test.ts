// test/e2e/project.test.ts holds the matching against real Argo CD.
import { ProjectRules } from '../../src/model/project-rules';
import { isSameRepository, normalizeRepository } from '../../src/model/repository-url';

test.each([
  [' https://Example.com/Team/Web.git ', 'https://example.com/team/web'],
  ['https://example.com/team/web/', 'https://example.com/team/web/'],
  ['git@example.com:team/web.git', 'git@example.com/team/web'],
  ['ssh://git@example.com:22/team/web', 'git@example.com:22/team/web'],
  ['https://example.com/team/*', 'https://example.com/team/*'],
  ['https://example.com/{a,b}/*', 'https://example.com/%7Ba,b%7D/%2A'],
  ['registry.example.com/charts', 'registry.example.com/charts'],
  ['https://example.com:port/a', ''],
  ['127.0.0.1:5000/charts', ''],
])('%s is compared as %j', (address, normal) => expect(normalizeRepository(address)).toBe(normal));

test.each([
  ['git@example.com:team/web.git', 'ssh://git@example.com/team/web', true],
  ['https://example.com/web', 'git@example.com:web', false],
  ['127.0.0.1:5000/a', '127.0.0.1:5000/b', false],
])('%s and %s are one repository: %s', (a, b, expected) => expect(isSameRepository(a, b)).toBe(expected));

test.each([
  [['https://example.com/TEAM/web'], true],
  [['https://example.com/team/*'], true],
  [['https://example.com/*'], false],
  [['*', '!https://example.com/team/web'], false],
  [['https://example.com/team/web', '!https://example.com/**'], false],
  [['!https://example.com/other'], true],
  [[], false],
])('sourceRepos %j permits the repository: %s', (sourceRepos, expected) => {
  expect(new ProjectRules({ sourceRepos }).permitsRepository('https://example.com/team/Web.git')).toBe(expected);
});
