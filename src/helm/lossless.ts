import { Json, JsonMap, KeyPath } from '../util/json';
import { memoize } from '../util/memoize';
import { resolvePlain } from '../util/yaml/scalars';

const NOT_ASCII = /[^ -~]/;
// Paths, quantities and versions, which no reader takes for numbers.
const USUAL = /^(\/[ -~]*|\d+[kmsMGT]i?|\d+\.\d+\.\d+)$/;
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/;
// The numbers that cdk8s knows for numbers, and so puts in quotes when they are strings.
const QUOTED_BY_CDK8S = /^[-+]?(0x[\da-fA-F_]+|0b[01_]+|(\d[\d_]*)?(\.[\d_]*)?([eE][-+]?\d+)?|\.(inf|Inf|INF))$/;

/** Whether a string might change between cdk8s's YAML writer and Go's reader. It errs toward yes. */
export function mayBeAltered(text: string): boolean {
  // Every number starts with a character below ":".
  if (text.charCodeAt(0) >= 0x3a ? !NOT_ASCII.test(text) : USUAL.test(text)) return false;
  if (CONTROL.test(text)) return true;
  if (text.includes('\n')) return /^\s/.test(text) || /^[ \t]+$/.test(text.slice(text.lastIndexOf('\n') + 1));
  return /^[-+.\d]/.test(text) && typeof resolvePlain(text) !== 'string' && !QUOTED_BY_CDK8S.test(text);
}

export interface Loss {
  readonly path: KeyPath;
  readonly reason: string;
}

/** The first thing that would not survive as structured data in a Kubernetes object. Values never change, so it is sought once. */
export const findLoss = memoize((values: JsonMap): Loss | undefined => lossIn(values, false));

function lossIn(value: Json, inList: boolean): Loss | undefined {
  if (value === null) return { path: [], reason: 'is null, which client-side apply strips' };
  if (typeof value === 'string') {
    return mayBeAltered(value) ? { path: [], reason: 'is a string that YAML on the way to Helm may alter' } : undefined;
  }
  if (typeof value !== 'object') return undefined;

  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) {
      const loss = lossIn(value[i], true);
      if (loss) return { ...loss, path: [i, ...loss.path] };
    }
    return undefined;
  }
  const keys = Object.keys(value);
  if (keys.length === 0 && !inList) {
    return { path: [], reason: 'is an empty map, which server-side apply can turn into null' };
  }
  for (const key of keys) {
    const loss = isRiskyKey(key)
      ? { path: [], reason: 'is a key that is dropped or altered on the way to Helm' }
      : lossIn(value[key], inList);
    if (loss) return { ...loss, path: [key, ...loss.path] };
  }
  return undefined;
}

/** Keys repeat from one Application to the next. */
const safeKeys = new Set<string>();

export function isRiskyKey(key: string): boolean {
  if (safeKeys.has(key)) return false;
  if (
    key === '<<' ||
    key === '__proto__' ||
    key === 'constructor' ||
    key.length > 250 ||
    key.includes('\n') ||
    mayBeAltered(key)
  ) {
    return true;
  }
  safeKeys.add(key);
  return false;
}
