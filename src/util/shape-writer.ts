/** Props as a manifest spells them, and manifests without what means nothing. */
import { isMap } from './json';
import { fieldAt, Shape } from './shape';

/** Whether Argo CD treats this value as if the field were absent. */
export function isZero(value: unknown, shape: Shape): boolean {
  if (shape.required || shape.keepZero) return false;
  if (shape.type === 'scalar' || shape.type === 'opaque') return value === '' || value === false || value === 0;
  return Object.keys(value as object).length === 0;
}

/** Checked props, in Argo CD's spelling and without defaults. Props that `shape` lacks are left out. */
export function toSpec<T>(props: unknown, shape: Shape): T {
  if (shape.type === 'list') return (props as unknown[]).map((item) => toSpec(item, shape.of!)) as T;
  if (shape.type !== 'struct') return props as T;

  const spec: Record<string, unknown> = {};
  for (const [prop, given] of Object.entries(props as object)) {
    const field = shape.fields![prop];
    if (given === undefined || !field) continue;
    const written = toSpec(given, field);
    if (!isZero(written, field)) spec[field.key ?? prop] = written;
  }
  for (const prop in shape.fields) {
    const { key = prop, fallback } = shape.fields[prop];
    if (fallback !== undefined) spec[key] ??= fallback;
  }
  return spec as T;
}

/** A copy of part of a manifest, without defaults and without the fields that `shape` lacks. */
export function withoutDefaults<T>(spec: T, shape: Shape): T {
  if (shape.type === 'list') return (spec as unknown[]).map((item) => withoutDefaults(item, shape.of!)) as T;
  if (shape.type !== 'struct' || !isMap(spec)) return spec;

  const copy: Record<string, unknown> = {};
  for (const [key, given] of Object.entries(spec)) {
    const field = fieldAt(shape, key);
    if (!field || given == null || given === field.fallback) continue;
    const kept = withoutDefaults(given, field);
    if (!isZero(kept, field)) copy[key] = kept;
  }
  return copy as T;
}
