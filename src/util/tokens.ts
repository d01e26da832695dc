import { Lazy } from 'cdk8s';
import { isMap } from './json';

/** Whether cdk8s's own resolvers replace this value at synth. */
export function isToken(value: unknown): boolean {
  return (
    value instanceof Lazy ||
    (typeof value === 'object' && value !== null && typeof (value as { resolve?: unknown }).resolve === 'function')
  );
}

const NEVER_TOKENS = /^\[object (?!Object\])/;

/** Whether some resolver might replace this value: any instance of a class that is not built in. */
export function mayBeToken(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return isToken(value) || (!isMap(value) && !NEVER_TOKENS.test(Object.prototype.toString.call(value)));
}
