/** What would not survive as structured data in a Kubernetes object. */
import { Json, JsonMap, KeyPath } from '../util/json';
import { memoize, memoizeByText } from '../util/memoize';
import { resolvePlain } from '../util/yaml/scalars';

/** Plain ASCII from a character that starts no number. */
const WORDS = /^[/:-~][ -~]*$/;
/** Quantities and versions, which no reader takes for numbers. */
const USUAL = /^(\d+[kmsMGT]i?|\d+\.\d+\.\d+)$/;
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/;
/** The numbers that cdk8s knows for numbers, and so puts in quotes when they are strings. */
const QUOTED_BY_CDK8S = /^[-+]?(0x[\da-fA-F_]+|0b[01_]+|(\d[\d_]*)?(\.[\d_]*)?([eE][-+]?\d+)?|\.(inf|Inf|INF))$/;
const DROPPED_KEYS = ['<<', '__proto__', 'constructor'];
const MAX_KEY_LENGTH = 250;

export interface Loss {
  /** `altered` is what cdk8s's own output does to a text. */
  readonly kind: 'dropped' | 'empty' | 'altered';
  readonly path: KeyPath;
  readonly reason: string;
}

/** Whether a string might change between cdk8s's YAML writer and Go's reader. It errs toward yes. */
export function mayBeAltered(text: string): boolean {
  if (WORDS.test(text) || USUAL.test(text)) return false;
  if (CONTROL.test(text)) return true;
  if (text.includes('\n')) {
    const lastLine = text.slice(text.lastIndexOf('\n') + 1);
    return /^\s/.test(text) || /^[ \t]+$/.test(lastLine);
  }
  const isNumberToGo = /^[-+.\d]/.test(text) && typeof resolvePlain(text) !== 'string';
  return isNumberToGo && !QUOTED_BY_CDK8S.test(text);
}

/** In the order of the values. These never change, so they are searched once. */
export const lossesIn = memoize((values: JsonMap): Loss[] => {
  const losses: Loss[] = [];
  const path: (string | number)[] = [];
  const lose = (kind: Loss['kind'], reason: string): void => void losses.push({ kind, path: [...path], reason });

  const visitMap = (map: JsonMap, isInList: boolean): void => {
    const keys = Object.keys(map);
    if (keys.length === 0 && !isInList) lose('empty', 'is an empty map, which server-side apply can turn into null');
    for (const key of keys) {
      path.push(key);
      if (!isRiskyKey(key)) visit(map[key], isInList);
      else lose(key === '<<' ? 'dropped' : 'altered', 'is a key that is dropped or altered on the way to Helm');
      path.pop();
    }
  };
  const visitList = (list: Json[]): void => {
    list.forEach((item, index) => {
      path.push(index);
      visit(item, true);
      path.pop();
    });
  };
  const visit = (value: Json, isInList: boolean): void => {
    if (value === null) {
      lose('dropped', 'is null, which client-side apply strips');
    } else if (Array.isArray(value)) {
      visitList(value);
    } else if (typeof value === 'object') {
      visitMap(value, isInList);
    } else if (typeof value === 'string' && mayBeAltered(value)) {
      lose('altered', 'is a string that YAML on the way to Helm may alter');
    }
  };

  visit(values, false);
  return losses;
});

/** Keys repeat from one Application to the next. */
const isRiskyKey = memoizeByText(
  (key) => DROPPED_KEYS.includes(key) || key.length > MAX_KEY_LENGTH || key.includes('\n') || mayBeAltered(key),
);
