/** A chart that fills in some templates for many results. */
import { helpersFor } from './helpers';
import { rewriteForHelm } from './rewrite';
import { writeValues } from '../../../helm/values-writer';
import { quote, within } from '../../../util/errors';
import { Files } from '../../../util/files';
import { Json, JsonMap, KeyPath } from '../../../util/json';
import { isOfStrings, Parameters } from '../parameters';

/** What a missing key does, in the words of Go's option. */
export type MissingKey = 'default' | 'invalid' | 'zero' | 'error';

/** Where a map of strings belongs among the results, and the subchart that has it. */
interface StringMap {
  readonly parent: KeyPath;
  readonly key: string;
  readonly subchart: string;
}

/** JSON cannot give Helm a map whose type is that of a cluster's labels. A subchart's annotations have that type. */
const PUT_STRING_MAPS = [
  '{{- range $map := .Files.Get "maps.json" | mustFromJson }}',
  '{{- $parent := $results }}',
  '{{- range $step := $map.parent }}',
  '{{- $parent = index $parent (ternary $step (int $step) (kindIs "string" $step)) }}',
  '{{- end }}',
  '{{- $_ := set $parent $map.key (index $.Subcharts $map.subchart).Chart.Annotations }}',
  '{{- end }}',
];

const HEAD = [
  '{{- $results := .Files.Get "results.json" | mustFromJson }}',
  ...PUT_STRING_MAPS,
  '{{- range $result := $results }}',
];

const OUTPUT_MARK = '#=';

export function chartFiles(texts: readonly string[], results: readonly Parameters[], missingKey: MissingKey): Files {
  const files: Files = {
    'Chart.yaml': chartYaml('set'),
    'results.json': JSON.stringify(results),
    'templates/_helpers.tpl': helpersFor(missingKey === 'error'),
  };
  for (const [index, text] of texts.entries()) {
    const options = { prefix: `${index}:`, keepsZero: missingKey === 'zero' };
    files[`templates/_text${index}.tpl`] = within(`the template ${quote(text)}`, () => rewriteForHelm(text, options));
  }
  // As comments in base64, the texts are safe from Helm's YAML reader, and keep their "<no value>".
  const calls = texts.map(
    (_, index) => `${OUTPUT_MARK}{{ include "set/templates/_text${index}.tpl" $result | b64enc }}`,
  );
  files['templates/output.yaml'] = [...HEAD, ...calls, '{{- end }}'].join('\n');
  return { ...files, ...stringMapFiles(results) };
}

/** The texts of the first result, then those of the second, and so on. */
export function textsInOutput(output: string): string[] {
  const lines = output.split('\n').filter((line) => line.startsWith(OUTPUT_MARK));
  return lines.map((line) => Buffer.from(line.slice(OUTPUT_MARK.length), 'base64').toString());
}

/** The index of the text that a message of Helm's is about, if it is about one. */
export function textAtFault(message: string): number | undefined {
  const named = /_text(\d+)\.tpl/.exec(message);
  if (named) return Number(named[1]);
  const line = /output\.yaml:(\d+)/.exec(message);
  return line ? Number(line[1]) - HEAD.length - 1 : undefined;
}

function stringMapFiles(results: readonly Parameters[]): Files {
  const files: Files = {};
  const subcharts = new Map<string, string>();
  const maps: StringMap[] = [];

  const subchartWith = (annotations: JsonMap): string => {
    const content = JSON.stringify(annotations);
    if (!subcharts.has(content)) {
      const name = `map${subcharts.size}`;
      subcharts.set(content, name);
      files[`charts/${name}/Chart.yaml`] = chartYaml(name, annotations);
    }
    return subcharts.get(content)!;
  };
  const visit = (value: Json, parent: KeyPath): void => {
    if (typeof value !== 'object' || value === null) return;
    for (const [key, item] of Object.entries(value)) {
      const isStringMap = isOfStrings(item) && !Array.isArray(item);
      if (isStringMap) maps.push({ parent, key, subchart: subchartWith(item as JsonMap) });
      else visit(item, [...parent, Array.isArray(value) ? Number(key) : key]);
    }
  };
  visit(results as Json, []);
  return { ...files, 'maps.json': JSON.stringify(maps) };
}

function chartYaml(name: string, annotations: JsonMap = {}): string {
  return writeValues({ apiVersion: 'v2', name, version: '1.0.0', annotations });
}
