import { Parameters } from './parameters';
import { GeneratorSettings } from '../../model/fields/generator-kinds';
import { describe, quote, within } from '../../util/errors';
import { copyJson, isMap, Json } from '../../util/json';
import { readYaml } from '../../util/yaml/reader';

export function listResults({ elements = [], elementsYaml }: GeneratorSettings, isGo: boolean): Parameters[] {
  const listed = elements.map((element) => (isGo ? copyJson(element) : inOldStyle(element)));
  if (!elementsYaml) return listed;

  const more = within('elementsYaml', () => readYaml(elementsYaml)[0]?.data) ?? [];
  if (!isListOfMaps(more)) throw new Error(`elementsYaml is ${describe(more)}, and must be a list of maps`);
  return [...listed, ...more.map((element) => element ?? {})];
}

export function isListOfMaps(data: Json): data is (Parameters | null)[] {
  return Array.isArray(data) && data.every((item) => item === null || isMap(item));
}

function inOldStyle({ values = {}, ...others }: Parameters): Parameters {
  if (!isMap(values)) throw new Error(`an element's values is ${describe(values)}, and must be a map`);
  const prefixed = Object.entries(values).map(([key, value]): [string, Json] => [`values.${key}`, value]);
  const entries = [...Object.entries(others), ...prefixed];
  const [other] = entries.find(([, value]) => typeof value !== 'string') ?? [];
  if (other === undefined) return Object.fromEntries(entries);
  throw new Error(`an element's ${quote(other)} is no string; put it in quotes, or set goTemplate`);
}
