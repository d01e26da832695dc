import { ChartKeys } from '../../src/helm/chart-keys';

const keys = ChartKeys.of(
  new Map(
    Object.entries({
      'Chart.yaml':
        'name: web\ndependencies: [{ name: cache, alias: redis, condition: redis.enabled }, { name: absent, tags: [a] }, { name: lib }]',
      'values.yaml':
        'replicaCount: 1\nimage: { repository: a, tag: b }\nenv: {}\nextra: null\npodLabels: { a: b }\nsecurity: { runAsUser: 1 }\nnamed: { one: 1 }\nredis: { ours: 1 }',
      'values.schema.json':
        '{ "properties": { "inSchema": {}, "named": { "$ref": "#/$defs/open" } }, "$defs": { "open": { "additionalProperties": {} } } }',
      'templates/a.yaml':
        '{{ .Values.image.repository }}{{ if .Values.image.digest }}{{ toYaml .Values.security }}{{ index .Values "odd-key" }}{{ with .Values.image }}{{ .pullPolicy }}{{ end }}',
      'templates/b.yaml':
        '{{ include "a" (dict "root" .Values.image "value" .Values.named) }}{{ define "a" }}{{ .root.tag }}{{ toYaml .value }}{{ end }}',
      'charts/cache/Chart.yaml': 'name: cache',
      'charts/cache/values.yaml': 'memory: { limit: 1 }',
      'charts/lib/Chart.yaml': 'name: lib\ntype: library',
      'charts/lib/templates/_a.tpl': '{{ .Values.forLibrary }}',
    }),
  ),
)!;

test.each([
  { replicaCount: null, image: { tag: 1, digest: 1, pullPolicy: 1 } },
  { env: { ANY: 1 }, extra: { any: { thing: 1 } }, podLabels: { c: 'd' }, global: { any: 1 } },
  { security: { fsGroup: 1, runAsGroup: 1 }, named: { two: 2 } },
  { inSchema: 1, 'odd-key': 1, forLibrary: 1, tags: { a: true } },
  { redis: { enabled: true, ours: 2, memory: { limit: 2 }, global: { a: 1 } }, absent: { any: 1 } },
  { env: { A: '{{ .Values.mine }}' }, mine: 1 },
])('%j raises no alarm', (values) => expect(keys.unknownIn(values as any)).toEqual([]));

test.each([
  [{ replicas: 1 }, 'replicas', 'replicaCount'],
  [{ replicacount: 1 }, 'replicacount', 'replicaCount'],
  [{ image: { tga: 1 } }, 'image.tga', 'tag'],
  [{ digest: 1 }, 'digest', undefined],
  [{ security: { runAsUsr: 1 } }, 'security.runAsUsr', 'runAsUser'],
  [{ redis: { memory: { limt: 1 } } }, 'redis.memory.limt', 'limit'],
  [{ cache: { memory: {} } }, 'cache', undefined],
])('%j is found', (values, path, meant) => {
  expect(keys.unknownIn(values as any).map((found) => [found.path.join('.'), found.meant])).toEqual([[path, meant]]);
});
