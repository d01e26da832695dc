import { DataError, describe, quote, within } from './errors';
import { getKey, isMap, Json, KeyPath, setKey } from './json';
import { memoize } from './memoize';
import { required, Shape, text } from './shape';
import { nearest } from './suggest';
import { isToken } from './tokens';

/** Told of a field that the shape lacks, with the fields that it has there. */
export type UnknownField = (path: KeyPath, value: Json, known: readonly string[]) => void;

/** Checks props and copies them, so that later changes to the caller's object do not leak in. */
export function readProps<T>(where: string, props: T, shape: Shape): T {
  return within(where, () => read(props, shape, [], undefined) as T);
}

/** Checks one positional argument. */
export function readArgument<T>(where: string, name: string, value: T, shape: Shape): T {
  return within(
    where,
    () => (value == null && !shape.required ? undefined : read(value, shape, [name], undefined)) as T,
  );
}

/** Checks data in Argo CD's spelling, and gives it back in the spelling of our props. */
export function readSpec<T>(spec: unknown, shape: Shape, path: KeyPath, onUnknown: UnknownField): T {
  return read(spec, shape, [...path], onUnknown) as T;
}

function read(value: unknown, shape: Shape, path: (string | number)[], onUnknown: UnknownField | undefined): unknown {
  if (shape.accepts?.(value) || (shape.type === 'scalar' && !shape.enum && isToken(value))) return value;
  if (shape.type === 'list' && Array.isArray(value)) {
    return [...value].map((item, i) => child(i, item, shape.of!, path, onUnknown));
  }
  if (shape.type === 'map' && isMap(value)) {
    const copy: Record<string, unknown> = {};
    for (const key of Object.keys(value)) {
      if (value[key] !== undefined) setKey(copy, key, child(key, value[key], shape.of!, path, onUnknown));
    }
    return copy;
  }
  if (
    shape.type !== 'struct' ||
    typeof value !== 'object' ||
    value === null ||
    Array.isArray(value) ||
    isToken(value)
  ) {
    const hint =
      shape.expected === 'a string' && ['number', 'boolean'].includes(typeof value) ? '; put it in quotes' : '';
    throw new DataError(
      path,
      `${path.length > 0 ? 'is' : 'the props are'} ${describe(value)}, but must be ${shape.expected}${hint}`,
    );
  }

  const given = value as Record<string, unknown>;
  const fields = shape.fields!;
  const props = onUnknown ? propsBySpecKey(fields) : undefined;
  const copy: Record<string, unknown> = {};
  for (const key of Object.keys(given)) {
    const prop = props ? getKey(props, key) : key;
    const field = prop === undefined ? undefined : getKey(fields, prop);
    if (given[key] === undefined || (given[key] === null && (field || onUnknown))) continue;
    if (field) {
      copy[prop!] = child(key, given[key], field, path, onUnknown);
    } else if (onUnknown) {
      onUnknown([...path, key], given[key] as Json, Object.keys(props!));
    } else {
      throw new DataError([...path, key], `is not a known prop; ${advice(key, shape)}`);
    }
  }
  for (const prop of shape.requiredProps!) {
    if (copy[prop] === undefined) {
      throw new DataError(
        [...path, (props && fields[prop].key) ?? prop],
        `is missing; it must be ${fields[prop].expected}`,
      );
    }
  }
  return copy;
}

function child(
  key: string | number,
  value: unknown,
  shape: Shape,
  path: (string | number)[],
  onUnknown: UnknownField | undefined,
): unknown {
  path.push(key);
  const result = read(value, shape, path, onUnknown);
  path.pop();
  return result;
}

const propsBySpecKey = memoize((fields: Readonly<Record<string, Shape>>): Record<string, string> =>
  Object.fromEntries(Object.entries(fields).map(([prop, field]) => [field.key ?? prop, prop])),
);

function advice(key: string, { fields = {}, elsewhere = {} }: Shape): string {
  if (getKey(elsewhere, key)) return `use ${elsewhere[key]}`;
  const meant = getKey(propsBySpecKey(fields), key) ?? nearest(key, Object.keys(fields));
  return meant ? `did you mean ${quote(meant)}?` : `the props are ${Object.keys(fields).sort().join(', ')}`;
}

/** Checks arguments that must be strings with something in them. */
export function readTexts(where: string, args: Record<string, string>): void {
  for (const name in args) {
    if (typeof args[name] === 'string' && args[name] !== '') continue;
    if (readArgument(where, name, args[name], required(text)) === '') {
      throw new Error(`${where}: ${name} is empty; give one`);
    }
  }
}
