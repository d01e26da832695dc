import { resolvePlain } from './scalars';
import { Json, JsonMap, sortedKeys } from '../util/json';

/** Writes a string in its own way, or leaves it to the writer. */
export type StringWriter = (text: string, isKey: boolean) => string | undefined;

const BARE = /^[A-Za-z][\w./-]*$/;
const BLOCK_LINES = /^[!-~][ -~\n]*$/;
// Go refuses these or takes them for line ends, and JSON leaves them unescaped.
const NEEDS_ESCAPE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
// A parser looks only 1,024 characters ahead for a key's colon.
const MAX_PLAIN_KEY = 250;

/** Values as YAML text that Helm 3 and 4 read back exactly. Keys are sorted, so that diffs are small. */
export function writeValues(values: JsonMap, custom?: StringWriter): string {
  return Object.keys(values).length === 0 ? '{}\n' : block(values, '', '', custom);
}

/** `first` stands before the first line, and `indent` before the others. */
function block(value: JsonMap | Json[], first: string, indent: string, custom: StringWriter | undefined): string {
  const inner = `${indent}  `;
  let out = '';
  if (Array.isArray(value)) {
    for (const item of value) {
      const dash = `${out ? indent : first}- `;
      out += isBlock(item) ? block(item, dash, inner, custom) : `${dash}${inline(item, inner, custom)}\n`;
    }
    return out;
  }
  for (const key of sortedKeys(value)) {
    const name = custom?.(key, true) ?? oneLine(key);
    const item = value[key];
    out += (out ? indent : first) + (name.length > MAX_PLAIN_KEY ? `? ${name}\n${indent}:` : `${name}:`);
    out += isBlock(item) ? `\n${block(item, inner, inner, custom)}` : ` ${inline(item, inner, custom)}\n`;
  }
  return out;
}

function isBlock(value: Json): value is JsonMap | Json[] {
  if (typeof value === 'object') for (const _ in value) return true;
  return false;
}

function inline(value: Json, indent: string, custom: StringWriter | undefined): string {
  if (typeof value !== 'string') return JSON.stringify(value);
  const written = custom?.(value, false);
  if (written !== undefined) return written;
  if (!value.includes('\n') || !BLOCK_LINES.test(value) || value.includes(' \n') || value.endsWith(' ') || value.endsWith('\n\n')) return oneLine(value);
  const lines = value.replace(/\n$/, '').split('\n').map((line) => (line ? indent + line : ''));
  return `${value.endsWith('\n') ? '|' : '|-'}\n${lines.join('\n')}`;
}

function oneLine(text: string): string {
  return BARE.test(text) && (text.length > 5 || resolvePlain(text) === text) ? text : doubleQuoted(text);
}

export function doubleQuoted(text: string): string {
  const quoted = JSON.stringify(text);
  if (!/[^ -~]/.test(quoted)) return quoted;
  const hex = (char: string, width: number): string => char.codePointAt(0)!.toString(16).padStart(width, '0');
  // Terraform normalises all text to NFC, so what that would alter is escaped too.
  const pattern = quoted.normalize('NFC') === quoted ? NEEDS_ESCAPE : /[^ -~]/gu;
  return quoted.replace(pattern, (char) => (char.length > 1 ? `\\U${hex(char, 8)}` : `\\u${hex(char, 4)}`));
}
