import { bytes, DataError, describe } from '../util/errors';
import { isMap, Json, JsonMap, KeyPath, setKey } from '../util/json';
import { MAX_DEPTH, MAX_OBJECT_BYTES, TOO_DEEP } from '../util/limits';
import { isToken, mayBeToken } from '../util/tokens';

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
  const capture = new Capture([...start], resolver);
  const data = capture.copy(input);
  const { hasTokens } = capture;
  if (resolver && data === undefined) return { data: {}, hasTokens };
  if (!isMap(data) && !(hasTokens && !Array.isArray(data))) {
    capture.fail(`is ${describe(data)}, but must be a map of values`);
  }
  return { data: data as JsonMap, hasTokens };
}

class Capture {
  public hasTokens = false;
  private size = 0;
  private readonly parents: unknown[] = [];

  constructor(
    private readonly path: (string | number)[],
    private readonly resolver: Resolver | undefined,
  ) {}

  public copy(given: unknown): Json | undefined {
    const { parents, resolver } = this;
    const value = resolver && given != null ? resolver(given, this.path) : given;
    if (typeof value !== 'object' || value === null) return this.scalar(value);
    const isData = Array.isArray(value) || (isMap(value) && (resolver !== undefined || !isToken(value)));
    if (!isData) return this.token(value);
    if (parents.includes(given)) this.fail('holds itself; remove the cycle');
    if (parents.length >= MAX_DEPTH) this.fail(TOO_DEEP);

    parents.push(given);
    const copy = Array.isArray(value) ? this.copyList(value) : this.copyMap(value as JsonMap);
    parents.pop();
    return copy;
  }

  private copyList(list: readonly unknown[]): Json[] {
    const copy: Json[] = [];
    for (let index = 0; index < list.length; index++) {
      this.path.push(index);
      this.count('');
      const item = this.copy(list[index]);
      if (item === undefined) this.fail('is undefined; remove it from the list, or write null');
      copy.push(item);
      this.path.pop();
    }
    return copy;
  }

  private copyMap(map: JsonMap): JsonMap {
    const copy: JsonMap = {};
    for (const key of Object.keys(map)) {
      this.path.push(key);
      this.count(key);
      const item = this.copy(map[key]);
      if (item !== undefined) setKey(copy, key, item);
      this.path.pop();
    }
    return copy;
  }

  public fail(problem: string): never {
    throw new DataError(this.path, problem);
  }

  private scalar(value: unknown): Json | undefined {
    if (typeof value === 'string') {
      this.count(value);
      return value === NULL_MARKER ? null : value;
    }
    if (value == null || typeof value === 'boolean') return value as boolean | null | undefined;
    if (typeof value !== 'number') return this.token(value);
    if (!Number.isFinite(value)) this.fail(`is ${value}, which Helm refuses; use a finite number or a string`);
    if (Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      this.fail(`is an unsafe integer (about ${value}): past 2^53 Helm loses digits; write it as a string`);
    }
    return value === 0 ? 0 : value;
  }

  private token(value: unknown): Json {
    if (this.resolver || !mayBeToken(value)) {
      this.fail(
        `is ${describe(value)}; Helm takes only maps, lists, strings, numbers, booleans and null, so convert it to one`,
      );
    }
    this.hasTokens = true;
    return value as Json;
  }

  private count(text: string): void {
    this.size += text.length + 2;
    if (this.size > MAX_OBJECT_BYTES) {
      const cause = `takes the values past ${bytes(MAX_OBJECT_BYTES)}, which is all that etcd stores of an object`;
      this.fail(`${cause}; move them to a HelmValueFile`);
    }
    if (!(text as Text).isWellFormed()) {
      this.fail('holds half of a surrogate pair, which is not text; encode binary data as base64');
    }
  }
}
