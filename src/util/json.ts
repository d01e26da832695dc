export type Json = null | boolean | number | string | Json[] | JsonMap;
export interface JsonMap {
  [key: string]: Json;
}

/** Keys and list indexes from the top of a document down to one value. */
export type KeyPath = readonly (string | number)[];

/** Whether this is a plain object. Looks at the prototype, since `constructor` is a fair key in data. */
export function isMap(value: unknown): value is JsonMap {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  // The last test admits objects of another realm, such as those that jest hands to tests.
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Sets a key, even `__proto__`. */
export function setKey<T>(map: Record<string, T>, key: string, value: T): void {
  if (key === '__proto__') {
    Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    map[key] = value;
  }
}

/** Reads a key that the map itself holds, never an inherited one such as `constructor`. */
export function getKey<T>(map: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

export function getPath(value: Json | undefined, path: KeyPath): Json | undefined {
  return path.reduce<Json | undefined>((parent, key) => {
    if (Array.isArray(parent)) return parent[Number(key)];
    return isMap(parent) ? getKey(parent, String(key)) : undefined;
  }, value);
}

/** A copy that shares nothing, so that YAML output has no anchors. */
export function copyJson<T>(value: T, sortKeys: boolean = false): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => copyJson(item, sortKeys)) as T;
  const copy: Record<string, unknown> = {};
  for (const key of sortKeys ? sortedKeys(value) : Object.keys(value)) {
    setKey(copy, key, copyJson((value as Record<string, unknown>)[key], sortKeys));
  }
  return copy as T;
}

/** Calls `visit` with every string, keys included, except beneath the key `skip`. `path` is valid only during the call. */
export function eachString(
  value: unknown,
  visit: (text: string, path: KeyPath) => void,
  skip?: string,
  path: (string | number)[] = [],
): void {
  if (typeof value === 'string') {
    visit(value, path);
  } else if (typeof value === 'object' && value !== null) {
    const isList = Array.isArray(value);
    for (const key of Object.keys(value)) {
      if (key === skip) continue;
      path.push(isList ? Number(key) : key);
      if (!isList) visit(key, path);
      eachString((value as Record<string, unknown>)[key], visit, skip, path);
      path.pop();
    }
  }
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function append<K, T>(groups: Map<K, T[]>, key: K, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** Most maps are small, and there an insertion sort is several times faster than a call of `sort`. */
export function sortedKeys(map: object): string[] {
  const keys = Object.keys(map);
  if (keys.length > 16) return keys.sort();
  for (let i = 1; i < keys.length; i++) {
    const key = keys[i];
    let at = i;
    for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
    keys[at] = key;
  }
  return keys;
}

/** One UTF-16 unit as the escape that JSON and HCL share. */
export function unicodeEscape(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
