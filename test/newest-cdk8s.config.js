const { jest } = require('../package.json');

module.exports = {
  ...jest,
  rootDir: '..',
  moduleNameMapper: { '^cdk8s$': 'cdk8s-newest' },
  testMatch: ['<rootDir>/test/*/**/*.test.ts'],
};
