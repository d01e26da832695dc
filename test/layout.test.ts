import { attempt } from './support/programs';

const LINT = ['--no-eslintrc', '--config', '.eslintrc.json', '--stdin', '--format', 'json'];

test.concurrent.each([
  ['src/model/glob.ts', '../synth/cache', 'import/no-restricted-paths'],
  ['src/synth/cache.ts', '../constructs/helm/chart', 'import/no-restricted-paths'],
  ['src/model/glob.ts', './project-rules', 'import/no-cycle'],
  ['src/checks/list.ts', 'cdk8s', 'no-restricted-imports'],
  ['src/util/json.ts', 'constructs', 'no-restricted-imports'],
])('lint does not let %s import %s', async (file, imported, rule) => {
  const input = `import * as other from '${imported}';\nexport const used = other;\n`;
  const env = { ESLINT_USE_FLAT_CONFIG: 'false' };
  const { stdout } = await attempt('eslint', [...LINT, '--stdin-filename', file], { input, env });
  const [{ messages }] = JSON.parse(stdout);
  expect(messages.map(({ ruleId }: { ruleId: string }) => ruleId)).toContain(rule);
});
