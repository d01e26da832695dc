const { jest } = require('../package.json');

module.exports = {
  ...jest,
  rootDir: '..',
  moduleNameMapper: { '^cdk8s$': 'cdk8s-newest' },
  testMatch: ['<rootDir>/test/*/**/*.test.ts'],
  // These only run the command, which is another process and so never gets the newest cdk8s.
  testPathIgnorePatterns: [...jest.testPathIgnorePatterns, '/test/cli/(diff|expand|inputs|render-all)\\.test'],
};
