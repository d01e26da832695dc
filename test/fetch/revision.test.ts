import { isVersionRange } from '../../src/fetch/revision';

test.each(['1.x', 'v1.2.x', '*', '^1.2', '~1.2.3', '>=1.0, <2', '1.0 - 2.0', '1.x || 2.x', '!=1.2.3', '=1.2.3'])(
  '%s is a range',
  (revision) => expect(isVersionRange(revision)).toBe(true),
);

test.each(['release-1.x', 'support/2.x', 'main', 'HEAD', '', '1', 'v1.2', '1.2.3-rc.x', '1234567', 'refs/pull/1/head'])(
  '%j is none',
  (revision) => expect(isVersionRange(revision)).toBe(false),
);
