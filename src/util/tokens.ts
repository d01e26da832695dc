import { Lazy } from 'cdk8s';
import { isMap } from './json';
import { MAX_DEPTH } from './limits';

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

export function holdsToken(value: unknown): boolean {
  if (isToken(value)) return true;
  return (Array.isArray(value) || isMap(value)) && Object.values(value).some(holdsToken);
}

/** What a token stands for now, where it needs no resolver of the app's. Any other value is itself. */
export function produceTokens(given: unknown): unknown {
  let value = given;
  for (let hops = 0; hops < MAX_DEPTH && isToken(value); hops++) {
    value = value instanceof Lazy ? value.produce() : (value as { resolve(): unknown }).resolve();
  }
  return value;
}
