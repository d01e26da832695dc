import { HelmChart } from '../../src';
import { scratchFile } from '../support/files';

const HTTP = 'repository: "https://charts.example.com"';

function fromList(nameOrAlias: string, ...dependencies: string[]) {
  const lines = ['dependencies:', ...dependencies.map((each) => `  - { ${each} }`)];
  const { repository, name, version } = HelmChart.fromDependency(
    scratchFile('Chart.yaml', lines.join('\n')),
    nameOrAlias,
  );
  return [repository, name, version];
}

test('a version stays as it is typed', () => {
  expect(fromList('web', `name: web, version: 1.10, ${HTTP}`)).toEqual(['https://charts.example.com', 'web', '1.10']);
});

test('an OCI registry is spelt as Argo CD wants it', () => {
  const dependency = 'name: web, version: 1.0.0, repository: "oci://ghcr.io/team"';
  expect(fromList('web', dependency)).toEqual(['ghcr.io/team', 'web', '1.0.0']);
});

describe('with aliases', () => {
  const both = [`name: web, alias: dev, version: 2.0.0, ${HTTP}`, `name: web, alias: prod, version: 1.0.0, ${HTTP}`];

  test('each has its own version', () => {
    expect(fromList('dev', ...both)).toContain('2.0.0');
    expect(fromList('prod', ...both)).toContain('1.0.0');
  });

  test('the name alone is not enough', () => {
    expect(() => fromList('web', ...both)).toThrow(/more than once; name one of "dev", "prod"/);
  });
});

test.each([
  [[`name: api, version: 1, ${HTTP}`], /no dependency "web"; add one, or name one of "api"/],
  [[`name: web, version: 1, ${HTTP}`, `name: web, version: 2, ${HTTP}`], /on line 2 too; give each an alias/],
  [[`name: web, ${HTTP}`], /has no version/],
  [['name: web, version: 1, repository: "file://../web"'], /use HelmChart.fromGit/],
  [['name: web, version: 1, repository: "@stable"'], /only your own Helm knows; write its address/],
])('%j says what to write', (dependencies, message) => {
  expect(() => fromList('web', ...dependencies)).toThrow(message);
});
