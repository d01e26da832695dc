import { readChartSource } from '../../src/helm/keys/chart-source';
import { unknownKeysIn } from '../../src/helm/keys/unknown-keys';
import { ValueModel } from '../../src/helm/keys/value-model';

const chart = readChartSource(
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
);

function unknownIn(values: any, model = ValueModel.of(chart)) {
  return unknownKeysIn(values, model).map(({ path, meant }) => [path.join('.'), meant?.at(-1)]);
}

test.each([
  { replicaCount: null, image: { tag: 1, digest: 1, pullPolicy: 1 } },
  { env: { ANY: 1 }, extra: { any: { thing: 1 } }, podLabels: { c: 'd' }, global: { any: 1 } },
  { security: { fsGroup: 1, runAsGroup: 1 }, named: { two: 2 } },
  { inSchema: 1, 'odd-key': 1, forLibrary: 1, tags: { a: true } },
  { redis: { enabled: true, ours: 2, memory: { limit: 2 }, global: { a: 1 } }, absent: { any: 1 } },
  { env: { A: '{{ .Values.mine }}' }, mine: 1 },
])('%j raises no alarm', (values) => expect(unknownIn(values)).toEqual([]));

test.each([
  [{ replicas: 1 }, 'replicas', 'replicaCount'],
  [{ replicacount: 1 }, 'replicacount', 'replicaCount'],
  [{ image: { tga: 1 } }, 'image.tga', 'tag'],
  [{ digest: 1 }, 'digest', undefined],
  [{ security: { runAsUsr: 1 } }, 'security.runAsUsr', 'runAsUser'],
  [{ redis: { memory: { limt: 1 } } }, 'redis.memory.limt', 'limit'],
  [{ cache: { memory: {} } }, 'cache', undefined],
  [{ 'image.tag': 1 }, 'image.tag', 'tag'],
  [{ podLabels: { 'app.kubernetes.io/nmae': 'a' } }, 'podLabels.app.kubernetes.io/nmae', 'app.kubernetes.io/name'],
])('%j is found', (values, path, meant) => {
  expect(unknownIn(values)).toEqual([[path, meant]]);
});

test.each([
  ['a variable', '{{ $a := .Values.a }}{{ $a.key }}'],
  ['a variable that is assigned in a branch', '{{ $a := dict }}{{ if 1 }}{{ $a = .Values.a }}{{ end }}{{ $a.key }}'],
  ['$ inside range', '{{ range list 1 }}{{ $.Values.a.key }}{{ end }}'],
  ['else with', '{{ with .Values.b }}{{ else with .Values.a }}{{ .key }}{{ end }}'],
  ['parentheses', '{{ (.Values.a | default dict).key }}'],
  ['dig', '{{ dig "a" "key" "" .Values }}'],
  ['a name from printf', '{{ range list "ey" }}{{ index $.Values.a (printf "k%s" .) }}{{ end }}'],
  ['a merged copy', '{{ (mergeOverwrite (dict) (deepCopy .Values.a)).key }}'],
  ['a round trip through YAML', '{{ (toYaml .Values.a | fromYaml).key }}'],
  ['a named template', '{{ define "t" }}{{ .it.key }}{{ end }}{{ include "t" (dict "it" .Values.a) }}'],
  ['set', '{{ $all := .Values.b }}{{ $all = set $all "one" .Values.a }}{{ range $all }}{{ .key }}{{ end }}'],
  ['a file for tpl', '{{ tpl (.Files.Get "files/conf") . }}'],
])('a key is seen through %s, and its map stays closed', (_, template) => {
  const files = {
    'templates/a.yaml': `${template}{{/* .Values.a.unread */}}`,
    'files/conf': '{{ .Values.a.key }}',
    'scripts/unused.py': '{{ toYaml .Values }}',
  };
  const model = ValueModel.of(readChartSource(new Map(Object.entries(files))));
  expect(unknownIn({ a: { key: 1, unread: 1 } }, model)).toEqual([['a.unread', undefined]]);
});
