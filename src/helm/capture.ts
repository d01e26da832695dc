import { MAX_DEPTH, MAX_OBJECT_BYTES, TOO_DEEP } from './limits';
import { bytes, DataError, describe } from '../util/errors';
import { isMap, Json, JsonMap, KeyPath, setKey } from '../util/json';
import { mayBeToken } from '../util/tokens';

/** What `HelmValues.NULL` is. A string, because only that crosses every jsii language unchanged. */
export const NULL_MARKER = '${cdk8s-argocd:null}';

/** Gives what a value stands for, or the value itself. */
export type Resolver = (value: unknown, path: KeyPath) => unknown;

export interface Captured {
  /** A private copy. While `hasTokens` is true, it holds objects that a resolver must still replace. */
  readonly data: JsonMap;
  readonly hasTokens: boolean;
}

// Node 20 has it, and the ES2022 types that jsii allows do not.
type Text = string & { isWellFormed(): boolean };

/**
 * Copies a user's values and refuses what Helm could not receive unchanged.
 * Without a resolver, tokens are kept for later; with one, none may be left.
 */
export function captureValues(input: unknown, start: KeyPath, resolver?: Resolver): Captured {
  const path = [...start];
  const parents: unknown[] = [];
  let size = 0;
  let hasTokens = false;

  const fail = (problem: string): never => { throw new DataError(path, problem); };

  const checkText = (text: string): void => {
    size += text.length;
    if (!(text as Text).isWellFormed()) fail('holds half of a surrogate pair, which is not text; encode binary data as base64');
  };

  const child = (key: string | number, value: unknown): Json | undefined => {
    path.push(key);
    const result = copy(value);
    if (result === undefined && typeof key === 'number') fail('is undefined; remove it from the list, or write null');
    path.pop();
    return result;
  };

  const copy = (given: unknown): Json | undefined => {
    const value = resolver && given != null ? resolver(given, path) : given;
    if (value === undefined) return undefined;
    if (typeof value === 'string') checkText(value);
    size += 2;
    if (size > MAX_OBJECT_BYTES) {
      fail(`takes the values past ${bytes(MAX_OBJECT_BYTES)}, which is all that etcd stores of an object; move them to a HelmValueFile`);
    }
    if (value === null || value === NULL_MARKER) return null;
    if (typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'number') {
      if (!Number.isFinite(value)) fail(`is ${value}, which Helm refuses; use a finite number or a string`);
      if (Math.abs(value) > Number.MAX_SAFE_INTEGER) fail(`is an unsafe integer (about ${value}): past 2^53 Helm loses digits; write it as a string`);
      return value === 0 ? 0 : value;
    }
    if (!resolver && mayBeToken(value)) {
      hasTokens = true;
      return value as Json;
    }
    if (!Array.isArray(value) && !isMap(value)) {
      return fail(`is ${describe(value)}; Helm takes only maps, lists, strings, numbers, booleans and null, so convert it to one`);
    }
    if (parents.includes(given)) fail('holds itself; remove the cycle');
    if (parents.length >= MAX_DEPTH) fail(TOO_DEEP);

    parents.push(given);
    const result = Array.isArray(value) ? copyList(value) : copyMap(value);
    parents.pop();
    return result;
  };

  const copyList = (list: unknown[]): Json[] => {
    const result: Json[] = [];
    for (let i = 0; i < list.length; i++) result.push(child(i, list[i])!);
    return result;
  };

  const copyMap = (map: JsonMap): JsonMap => {
    const result: JsonMap = {};
    for (const key of Object.keys(map)) {
      checkText(key);
      const value = child(key, map[key]);
      if (value !== undefined) setKey(result, key, value);
    }
    return result;
  };

  const data = copy(input);
  if (resolver && data === undefined) return { data: {}, hasTokens };
  if (!isMap(data) && !(hasTokens && !Array.isArray(data))) fail(`is ${describe(data)}, but must be a map of values`);
  return { data: data as JsonMap, hasTokens };
}
