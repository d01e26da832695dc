/** The real compiler judges the types. test/e2e/package.test.ts has mypy. */
import * as path from 'path';
import Ajv from 'ajv';
import { ODD_CHART, ODD_KEYS } from '../support/charts';
import { Files, readFiles, scratch, writeFiles } from '../support/files';
import { attempt } from '../support/programs';

const WEB = {
  'Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\ndependencies: [{ name: cache, alias: redis }]\n',
  'values.yaml': `# -- How many pods.
replicas: 1
debug: false
image: { tag: '', pullPolicy: Always }
env: { 'log.json': false }
hosts: []
securityContext: {}
resources: {}
`,
  'values.schema.json': JSON.stringify({
    properties: {
      image: { properties: { pullPolicy: { enum: ['Always', 'Never'] } } },
      ports: { type: 'array', items: { type: 'integer' } },
      tree: { $ref: '#/$defs/tree' },
    },
    $defs: { tree: { type: 'object', properties: { name: { type: 'string' }, child: { $ref: '#/$defs/tree' } } } },
  }),
  'templates/a.yaml': `{{ range $name, $value := .Values.env }}{{ $value }}{{ end }}{{ join "," .Values.hosts }}
{{ with .Values.image }}{{ .digest }}{{ end }}{{ toYaml .Values.securityContext }}{{ toYaml .Values.resources }}`,
  'charts/cache/Chart.yaml': 'name: cache\nversion: 1.0.0\n',
  'charts/cache/values.yaml': 'memory: { limit: 1Gi }\n',
};

const RIGHT = [
  {},
  { replicas: null, image: null, redis: { memory: { limit: null } } },
  { image: { tag: 1.5, digest: 'sha256:0', pullPolicy: 'Never' } },
  { env: { 'any.key': 1, 'log.json': 'true' }, global: { any: 1 } },
  { hosts: 'a,b' },
  { securityContext: { runAsUser: 1 }, resources: { limits: { 'nvidia.com/gpu': 1 } } },
  { ports: [80], tree: { child: { child: { child: { name: 'deep' } } } } },
];
const WRONG = [
  { replica: 1 },
  { debug: 'yes' },
  { image: 'web:1' },
  { image: { tga: '1' } },
  { image: { pullPolicy: 'Sometimes' } },
  { ports: ['http'] },
  { securityContext: { runAsUsr: 1 } },
  { redis: { memory: { limt: 1 } } },
  { cache: {} },
];

function types(cwd: string, ...args: string[]) {
  return attempt('cdk8s-argocd', ['types', '--out', 'out', ...args], { cwd });
}

async function typesOf(chart: Files, ...args: string[]) {
  const cwd = scratch();
  expect(await types(cwd, scratch(chart), ...args)).toMatchObject({ status: 0 });
  return path.join(cwd, 'out');
}

/** Those of the values that the compiler refuses. */
async function refusedByTsc(cwd: string, module: string, type: string, all: object[]) {
  const uses = all.map((values, index) => `export const v${index}: ${type} = ${JSON.stringify(values)};`);
  writeFiles(cwd, { 'use.ts': [`import { ${type} } from './${module}';`, ...uses].join('\n') });
  const flags = ['--ignoreConfig', '--strict', '--noEmit', '--lib', 'es2022'];
  const { stdout } = await attempt('tsc', [...flags, 'use.ts'], { cwd });
  expect(stdout).not.toMatch(/^(?!use\.ts\((?!1,)|\s|$)/m);
  return all.filter((_, index) => stdout.includes(`use.ts(${index + 2},`));
}

test('TypeScript takes the right values and refuses the wrong ones', async () => {
  const out = await typesOf(WEB);
  expect(await refusedByTsc(out, 'web', 'WebValues', [...RIGHT, ...WRONG])).toEqual(WRONG);
  expect(readFiles(out)['web.ts']).toContain('/**\n   * How many pods.\n   * @default 1\n   */\n  replicas?:');
});

test('so does the JSON Schema', async () => {
  const out = await typesOf(WEB, '--language=json-schema');
  const isValid = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(readFiles(out)['web.schema.json']));
  expect([...RIGHT, ...WRONG].filter((values) => !isValid(values))).toEqual(WRONG);
});

test("a chart's odd keys and comments stay text", async () => {
  const keys = ODD_KEYS.filter((key) => !key.includes('\u2028'));
  const right = Object.fromEntries(keys.map((key) => [key, { text: 'a' }]));
  const wrong = { '*/': { txet: 'a' } };
  const out = await typesOf(ODD_CHART);
  expect(await refusedByTsc(out, '1-odd.chart', 'Chart1OddChartValues', [right, wrong])).toEqual([wrong]);
});

test('a chart saved with CRLF and a BOM gives the same types', async () => {
  const saved = Object.entries(WEB).map(([name, text]) => [name, `\ufeff${text.replaceAll('\n', '\r\n')}`]);
  expect(readFiles(await typesOf(Object.fromEntries(saved)))).toEqual(readFiles(await typesOf(WEB)));
});

test('--check fails while the types are missing or stale, and writes nothing', async () => {
  const [cwd, chart] = [scratch(), scratch(WEB)];
  expect(await types(cwd, chart, '--check')).toMatchObject({ status: 1, stderr: expect.stringContaining('missing') });
  await types(cwd, chart);
  expect(await types(cwd, chart, '--check')).toMatchObject({ status: 0 });

  const before = readFiles(cwd);
  writeFiles(chart, { 'values.yaml': 'other: 1\n' });
  const stale = { status: 1, stderr: expect.stringContaining('out of date') };
  expect(await types(cwd, chart, '--check')).toMatchObject(stale);
  expect(readFiles(cwd)).toEqual(before);
});

test('a folder that only pins charts needs --from', async () => {
  const refusal = { status: 1, stderr: expect.stringContaining('--from') };
  expect(await types(scratch(), scratch({ 'Chart.yaml': WEB['Chart.yaml'] }))).toMatchObject(refusal);
});

test("a user's file is not replaced", async () => {
  const cwd = scratch({ 'out/web.ts': 'mine' });
  expect(await types(cwd, scratch(WEB))).toMatchObject({ status: 1, stderr: expect.stringContaining('web.ts') });
  expect(readFiles(cwd)).toEqual({ 'out/web.ts': 'mine' });
});

test('a schema that doubles at each level is refused', async () => {
  const levels = Array.from({ length: 40 }, (_, level) => {
    const next = { $ref: `#/$defs/${level + 1}` };
    return [level, { type: 'object', properties: { left: next, right: next } }];
  });
  const schema = JSON.stringify({ $ref: '#/$defs/0', $defs: Object.fromEntries(levels) });
  const cwd = scratch();
  const refusal = { status: 1, stderr: expect.stringContaining('more than 100,000 keys') };
  expect(await types(cwd, scratch({ ...WEB, 'values.schema.json': schema }))).toMatchObject(refusal);
  expect(readFiles(cwd)).toEqual({});
});
