import { getKey, isMap, Json, JsonMap, KeyPath, setKey } from '../util/json';

/** Helm's rule for value files: maps merge, and everything else, null included, replaces. The result shares parts with the layers. */
export function mergeValues(layers: readonly JsonMap[]): JsonMap {
  return layers.length === 0 ? {} : layers.reduce(mergeTwo);
}

function mergeTwo(base: JsonMap, over: JsonMap): JsonMap {
  const merged = { ...base };
  for (const key of Object.keys(over)) {
    const [below, above] = [getKey(base, key), over[key]];
    setKey(merged, key, isMap(below) && isMap(above) ? mergeTwo(below, above) : above);
  }
  return merged;
}

/** The smallest values that hold `value` at `path`. */
export function valuesAt(path: KeyPath, value: Json): JsonMap {
  return path.reduceRight<Json>((inner, key) => ({ [key]: inner }), value) as JsonMap;
}
