import { Json, JsonMap, sortedKeys } from '../util/json';
import { resolvePlain } from '../util/yaml/scalars';

/** Writes a string in its own way, or leaves it to the writer. */
export type StringWriter = (text: string, isKey: boolean) => string | undefined;

const BARE = /^[A-Za-z][\w./-]*$/;
const BLOCK_LINES = /^[!-~][ -~\n]*$/;
// Go refuses these or takes them for line ends, and JSON leaves them unescaped.
const NEEDS_ESCAPE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
// A parser looks only 1,024 characters ahead for a key's colon.
const MAX_PLAIN_KEY = 250;

/** Values as YAML text that Helm 3 and 4 read back exactly. Keys are sorted, so that diffs are small. */
export function writeValues(values: JsonMap | Json[], custom?: StringWriter): string {
  const lines: string[] = [];
  return block(values, '', '', custom, lines) ? lines.concat('').join('\n') : `${JSON.stringify(values)}\n`;
}

/** Adds lines, unless the map or list is empty. `first` stands before the first line, and `indent` before the others. */
function block(
  value: JsonMap | Json[],
  first: string,
  indent: string,
  custom: StringWriter | undefined,
  lines: string[],
): boolean {
  const inner = `${indent}  `;
  const keys = Array.isArray(value) ? undefined : sortedKeys(value);
  const { length } = keys ?? (value as Json[]);
  for (let i = 0; i < length; i++) {
    const item = keys ? (value as JsonMap)[keys[i]] : (value as Json[])[i];
    const name = keys && (custom?.(keys[i], true) ?? keyText(keys[i]));
    const lead =
      (i > 0 ? indent : first) +
      (name === undefined ? '-' : name.length > MAX_PLAIN_KEY ? `? ${name}\n${indent}:` : `${name}:`);
    const isNested =
      typeof item === 'object' &&
      item !== null &&
      block(item, keys ? `${lead}\n${inner}` : `${lead} `, inner, custom, lines);
    if (!isNested) lines.push(`${lead} ${inline(item, inner, custom)}`);
  }
  return length > 0;
}

/** Keys repeat from one Application to the next. */
const keyTexts = new Map<string, string>();

function keyText(key: string): string {
  let text = keyTexts.get(key);
  if (text === undefined) keyTexts.set(key, (text = oneLine(key)));
  return text;
}

function inline(value: Json, indent: string, custom: StringWriter | undefined): string {
  if (typeof value !== 'string') return typeof value === 'object' ? JSON.stringify(value) : String(value);
  const written = custom?.(value, false);
  if (written !== undefined) return written;
  if (value.length > 5 && BARE.test(value)) return value;
  if (
    !value.includes('\n') ||
    !BLOCK_LINES.test(value) ||
    value.includes(' \n') ||
    value.endsWith(' ') ||
    value.endsWith('\n\n')
  ) {
    return oneLine(value);
  }
  const lines = value
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => (line ? indent + line : ''));
  return `${value.endsWith('\n') ? '|' : '|-'}\n${lines.join('\n')}`;
}

function oneLine(text: string): string {
  return BARE.test(text) && (text.length > 5 || resolvePlain(text) === text) ? text : doubleQuoted(text);
}

export function doubleQuoted(text: string): string {
  if (!/[^ !#-[\]-~]/.test(text)) return `"${text}"`;
  const quoted = JSON.stringify(text);
  const hex = (char: string, width: number): string => char.codePointAt(0)!.toString(16).padStart(width, '0');
  // Terraform normalises all text to NFC, so what that would alter is escaped too.
  const pattern = quoted.normalize('NFC') === quoted ? NEEDS_ESCAPE : /[^ -~]/gu;
  return quoted.replace(pattern, (char) => (char.length > 1 ? `\\U${hex(char, 8)}` : `\\u${hex(char, 4)}`));
}
