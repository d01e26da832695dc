import { getKey, isMap, Json, JsonMap, KeyPath, setKey } from '../util/json';

/**
 * Helm's rule for value files: maps merge, and everything else, null included, replaces.
 * The result shares parts with the layers.
 */
export function mergeValues(layers: readonly JsonMap[]): JsonMap {
  return layers.length === 0 ? {} : layers.reduce(mergeTwo);
}

function mergeTwo(base: JsonMap, over: JsonMap): JsonMap {
  const merged = { ...base };
  for (const key of Object.keys(over)) {
    const below = getKey(base, key);
    const above = over[key];
    setKey(merged, key, isMap(below) && isMap(above) ? mergeTwo(below, above) : above);
  }
  return merged;
}

/** The smallest values that hold `value` at `keys`. */
export function valuesAt(keys: KeyPath, value: Json): JsonMap {
  return keys.reduceRight<Json>((inner, key) => ({ [key]: inner }), value) as JsonMap;
}
