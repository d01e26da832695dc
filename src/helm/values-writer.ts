import { Json, JsonMap } from '../util/json';
import { resolvePlain } from '../util/yaml/scalars';

/** Writes a string in its own way, or leaves it to the writer. */
export type StringWriter = (text: string) => string | undefined;

const BARE = /^[A-Za-z][\w./-]*$/;
const BLOCK_LINES = /^[!-~][ -~\n]*$/;
/** Go refuses these or takes them for line ends, and JSON leaves them unescaped. */
const NEEDS_ESCAPE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** A parser looks only 1,024 characters ahead for a key's colon. */
const MAX_PLAIN_KEY = 250;

/** Values as YAML text that Helm 3 and 4 read back exactly. Keys are sorted, so that diffs are small. */
export function writeValues(values: JsonMap | Json[], custom?: StringWriter): string {
  if (!hasItems(values)) return `${JSON.stringify(values)}\n`;
  const writer = new ValuesWriter(custom);
  writer.writeBlock(values, '', '');
  return `${writer.lines.join('\n')}\n`;
}

class ValuesWriter {
  public readonly lines: string[] = [];

  constructor(private readonly custom?: StringWriter) {}

  /** `start` stands before the first line, and `indent` before the others. */
  public writeBlock(block: JsonMap | Json[], start: string, indent: string): void {
    if (Array.isArray(block)) {
      block.forEach((item, index) => this.writeItem(item, index === 0 ? start : indent, indent));
    } else {
      const keys = Object.keys(block).sort();
      keys.forEach((key, index) => this.writeEntry(key, block[key], index === 0 ? start : indent, indent));
    }
  }

  private writeItem(item: Json, start: string, indent: string): void {
    const inner = `${indent}  `;
    if (hasItems(item)) this.writeBlock(item, `${start}- `, inner);
    else this.lines.push(`${start}- ${this.inline(item, inner)}`);
  }

  private writeEntry(key: string, value: Json, start: string, indent: string): void {
    const inner = `${indent}  `;
    const name = this.custom?.(key) ?? oneLine(key);
    const head = name.length > MAX_PLAIN_KEY ? `${start}? ${name}\n${indent}:` : `${start}${name}:`;
    if (hasItems(value)) {
      this.lines.push(head);
      this.writeBlock(value, inner, inner);
    } else {
      this.lines.push(`${head} ${this.inline(value, inner)}`);
    }
  }

  private inline(value: Json, indent: string): string {
    if (typeof value !== 'string') return JSON.stringify(value);
    return this.custom?.(value) ?? (suitsBlock(value) ? blockString(value, indent) : oneLine(value));
  }
}

function hasItems(value: Json): value is JsonMap | Json[] {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

function suitsBlock(text: string): boolean {
  return text.includes('\n') && BLOCK_LINES.test(text) && !/ \n| $|\n\n$/.test(text);
}

function blockString(text: string, indent: string): string {
  const header = text.endsWith('\n') ? '|' : '|-';
  const lines = text.replace(/\n$/, '').split('\n');
  return [header, ...lines.map((line) => (line ? indent + line : ''))].join('\n');
}

function oneLine(text: string): string {
  return BARE.test(text) && resolvePlain(text) === text ? text : doubleQuoted(text);
}

export function doubleQuoted(text: string): string {
  const quoted = JSON.stringify(text);
  // Terraform normalises all text to NFC, so what that would alter is escaped too.
  const toEscape = quoted.normalize('NFC') === quoted ? NEEDS_ESCAPE : /[^ -~]/gu;
  return quoted.replace(toEscape, escapeCharacter);
}

function escapeCharacter(char: string): string {
  const hex = char.codePointAt(0)!.toString(16);
  return char.length > 1 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`;
}
