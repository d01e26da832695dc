/** The names and values of `helm --set`. */

export function parameterNameOf(keys: readonly string[]): string {
  return keys.map((key) => key.replace(/[\\.,=[]/g, '\\$&')).join('.');
}

/** Helm eats backslashes, commas and a leading brace. */
export function escapeForSet(value: string): string {
  return value.replace(/[\\,{]/g, '\\$&');
}

/** The map keys of a name, up to any list index. */
export function keysOfParameter(name: string): string[] {
  const beforeIndex = name.replace(/(?<!\\)\[.*/s, '');
  const escapedKeys = beforeIndex.match(/(?:\\[^]|[^.\\])+/g) ?? [''];
  return escapedKeys.map((key) => key.replace(/\\([^])/g, '$1'));
}
