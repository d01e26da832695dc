import type * as Yaml from 'yaml';
import { MAX_DEPTH, TOO_DEEP } from './limits';
import { floatKey, resolvePlain } from './scalars';
import { bytes, quote } from '../util/errors';
import { isMap, Json, JsonMap, KeyPath, setKey } from '../util/json';

/** One YAML document, as Helm and kubectl read it. */
export interface YamlDocument {
  readonly data: Json;
  /** The line of a value or, where it is absent, of its nearest parent. */
  lineOf(path: KeyPath): number;
  commentCount(): number;
  /** The line of a block string that runs into the end of the text, with no final newline. */
  readonly unendedBlockLine?: number;
}

/** A fault at one line of a YAML text. */
export class YamlError extends Error {
  constructor(public readonly line: number, public readonly problem: string) {
    super(`line ${line}: ${problem}`);
  }
}

// Go refuses the control characters. It takes U+0085, U+2028 and U+2029 for line ends, which YAML 1.2 does not.
const UNPRINTABLE = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/;

// A block of nothing but spaces, and a blank line after an escaped line break.
const MISREAD = /^[|>][-+]?\d.*\n+ [ \n]*$|^"[^]*\\\n[ \t]*\n/;

/** Lines that the parser's own message would not explain. */
const CAUSES: [RegExp, string][] = [
  [/^\s*\{\{|\{\{-/, 'it is a template; render it first, as "helm template" does'],
  [/^```/, 'it has a Markdown fence; remove that line'],
  [/\u00a0/, 'it has a no-break space; type a plain space there'],
  [/^(<{7}|={7}|>{7})/, 'it has a merge conflict; resolve it'],
];

/** Loaded on first use: most programs never read YAML, and it would double our start-up time. */
function yaml(): typeof Yaml {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return require('yaml');
}

/** Reads every document. Aliases may add `maxExpansion` bytes to each. */
export function readYaml(source: string, maxExpansion: number): YamlDocument[] {
  const text = source.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  let lines: Yaml.LineCounter | undefined;
  const lineAt = (offset: number): number => (lines ??= countLines(text)).linePos(offset).line;

  const odd = UNPRINTABLE.exec(text);
  if (odd) {
    const code = odd[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    throw new YamlError(lineAt(odd.index), `holds the invisible character U+${code}; remove it, or write it as "\\u${code}" in double quotes`);
  }
  return parse(text, lineAt).map((document, i, all) => {
    const converter = new Converter(text, lineAt, maxExpansion);
    return {
      data: converter.convert(document.contents, 0),
      unendedBlockLine: converter.unendedBlockLine,
      lineOf: (path) => lineAt(offsetOf(document, path)),
      commentCount: () => countComments(text.slice(all[i - 1]?.range[2] ?? 0, all[i + 1] ? document.range[2] : undefined)),
    };
  });
}

function countLines(text: string): Yaml.LineCounter {
  const lines = new (yaml().LineCounter)();
  lines.addNewLine(0);
  for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1);
  return lines;
}

function parse(text: string, lineAt: (offset: number) => number): Yaml.Document.Parsed[] {
  const { Composer, Lexer, Parser } = yaml();
  const parser = new Parser();
  // Stepping the parser lets deep nesting be refused before it can exhaust the stack.
  const tokens: Yaml.CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_DEPTH + 4) throw new YamlError(lineAt(parser.offset), `the data ${TOO_DEEP}`);
  }
  tokens.push(...parser.end());
  // The failsafe schema leaves every scalar a string, for Go's rules to type.
  const composer = new Composer({ schema: 'failsafe', merge: false, resolveKnownTags: false, uniqueKeys: false });
  const documents = [...composer.compose(tokens)];
  const error = documents.find((document) => document.errors.length > 0)?.errors[0] ?? composer.streamInfo().errors[0];
  if (!error) return documents;
  const line = lineAt(error.pos[0]);
  const cause = CAUSES.find(([pattern]) => pattern.test(text.split('\n')[line - 1]))?.[1];
  throw new YamlError(line, `not valid YAML: ${cause ?? error.message.slice(0, 200)}`);
}

function offsetOf(document: Yaml.Document.Parsed, path: KeyPath): number {
  const { isMap: isYamlMap, isScalar, isSeq } = yaml();
  let node: unknown = document.contents;
  let offset = document.contents?.range[0] ?? 0;
  for (const key of path) {
    const pair = isYamlMap(node) ? node.items.filter((item) => isScalar(item.key) && item.key.source === key).pop() : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    offset = ((pair?.key ?? node) as Yaml.Node | undefined)?.range?.[0] ?? offset;
  }
  return offset;
}

function countComments(text: string): number {
  const { CST, Lexer } = yaml();
  let count = 0;
  if (!text.includes('#')) return count;
  let previous = '';
  for (const lexeme of new Lexer().lex(text)) {
    if (lexeme[0] === '#' && previous !== CST.SCALAR) count++;
    previous = lexeme;
  }
  return count;
}

interface Anchored { readonly value: Json; readonly size: number; readonly height: number }

class Converter {
  public unendedBlockLine?: number;
  private readonly lib = yaml();
  private readonly anchors = new Map<string, Anchored | 'open'>();
  private size = 0;
  private expansion = 0;
  private deepest = 0;

  constructor(private readonly text: string, private readonly lineAt: (offset: number) => number, private readonly maxExpansion: number) {}

  public convert(node: Yaml.ParsedNode | null, depth: number): Json {
    if (node === null) return null;
    if (this.lib.isAlias(node)) return this.expand(node, depth);
    this.descend(node, depth);
    if (!node.anchor) return this.content(node, depth);

    if (!/^[\w-]+$/.test(node.anchor)) this.fail(node, `the anchor ${quote(node.anchor)} may hold only letters, digits, _ and -; rename it`);
    const before = { size: this.size, deepest: this.deepest };
    this.deepest = depth;
    this.anchors.set(node.anchor, 'open');
    const value = this.content(node, depth);
    if (this.anchors.get(node.anchor) === 'open') {
      this.anchors.set(node.anchor, { value, size: this.size - before.size, height: this.deepest - depth });
    }
    this.deepest = Math.max(this.deepest, before.deepest);
    return value;
  }

  private expand(alias: Yaml.Alias.Parsed, depth: number): Json {
    const target = this.anchors.get(alias.source);
    if (!target) this.fail(alias, `the alias ${quote(`*${alias.source}`)} has no anchor before it; if it is text, put it in quotes`);
    if (target === 'open') this.fail(alias, `the alias *${alias.source} is inside its own anchor, which makes a cycle; remove it`);
    this.descend(alias, depth + target.height);
    this.size += target.size;
    this.expansion += target.size;
    if (this.expansion > this.maxExpansion) this.fail(alias, `aliases expand to more than ${bytes(this.maxExpansion)}, which is the limit; use fewer`);
    return target.value;
  }

  private descend(node: Yaml.ParsedNode, depth: number): void {
    if (depth > MAX_DEPTH) this.fail(node, `the data ${TOO_DEEP}`);
    this.deepest = Math.max(this.deepest, depth);
  }

  private content(node: Exclude<Yaml.ParsedNode, Yaml.Alias.Parsed>, depth: number): Json {
    this.size += 2;
    if (this.lib.isCollection(node) && node.flow) this.checkFlow(node);
    if (this.lib.isSeq(node)) return node.items.map((item) => this.convert(item as Yaml.ParsedNode, depth + 1));
    if (this.lib.isMap(node)) return this.map(node as Yaml.YAMLMap.Parsed, depth);
    const value = this.scalar(node as Yaml.Scalar.Parsed);
    return typeof value === 'bigint' ? Number(value) : value;
  }

  private map(node: Yaml.YAMLMap.Parsed, depth: number): JsonMap {
    const map: JsonMap = {};
    for (const { key, value } of node.items) {
      if (this.lib.isScalar(key) && key.source === '<<' && (key.tag ? key.tag.endsWith(':merge') : key.type === 'PLAIN')) {
        this.merge(map, key, this.convert(value, depth));
      } else {
        setKey(map, this.key(key, depth), this.convert(value, depth + 1));
      }
    }
    return map;
  }

  /** Inside brackets and braces, Go splits unquoted text in other places than YAML 1.2 does. */
  private checkFlow({ items }: { items: unknown[] }): void {
    for (const node of items.flatMap((item) => (this.lib.isPair(item) ? [item.key, item.value] : [item]))) {
      if (!this.lib.isScalar(node) || node.type !== 'PLAIN') continue;
      const { source, range } = node as Yaml.Scalar.Parsed;
      if (node.tag && !source) this.fail(node as Yaml.Scalar.Parsed, 'a tag has no value after it; remove the tag');
      if (/^[?:]/.test(source) || /^ *:[,[\]{}]/.test(this.text.substr(range[1], 8))) {
        this.fail(node as Yaml.Scalar.Parsed, `Helm reads the "?" or ":" at ${quote(source)} in its own way; put the text in quotes, and a space after a key's colon`);
      }
    }
  }

  /** Shallow, and over the keys before it. In a list of maps the first wins. */
  private merge(map: JsonMap, key: Yaml.ParsedNode, merged: Json): void {
    for (const other of Array.isArray(merged) ? [...merged].reverse() : [merged]) {
      if (!isMap(other)) this.fail(key, '<< merges a map or a list of maps; if it is a key, put it in quotes');
      for (const name of Object.keys(other)) setKey(map, name, other[name]);
    }
  }

  private key(node: Yaml.ParsedNode, depth: number): string {
    const value = this.convert(node, depth + 1);
    if (value === null) this.fail(node, 'a key is null, which Helm refuses; put it in quotes');
    if (typeof value === 'object') this.fail(node, 'a key is a map or a list, as an unquoted {{ template }} gives; render the template first, or put it in quotes');
    if (typeof value !== 'number') return String(value);
    const typed = this.lib.isScalar(node) ? this.scalar(node as Yaml.Scalar.Parsed) : Number.isInteger(value) ? BigInt(value) : value;
    return typeof typed === 'bigint' ? String(typed) : floatKey(value);
  }

  private scalar(node: Yaml.Scalar.Parsed): ReturnType<typeof resolvePlain> {
    const source = node.source;
    this.size += source.length;
    if (node.type?.startsWith('BLOCK') && node.range[1] === this.text.length && !this.text.endsWith('\n') && source.endsWith('\n')) {
      const endsInIndent = /^\n *$/.test(this.text.slice(this.text.lastIndexOf('\n'))) && !source.endsWith(' \n');
      if (!endsInIndent) this.unendedBlockLine = this.lineAt(node.range[0]);
    }
    if (node.type !== 'PLAIN' && MISREAD.test(this.text.slice(node.range[0], node.range[1]))) {
      this.fail(node, 'YAML readers disagree on the blank line in this string; remove it, or write the string on one line in double quotes');
    }
    const tag = node.tag?.replace('tag:yaml.org,2002:', '!!');
    if (tag === undefined) return node.type === 'PLAIN' ? resolvePlain(source) : source;
    if (tag === '!!binary') return Buffer.from(source, 'base64').toString('utf8');
    if (!['!!bool', '!!int', '!!float', '!!null'].includes(tag)) return source;

    const value = resolvePlain(source);
    if (tag === '!!float' && typeof value === 'bigint') return Number(value);
    const actual = value === null ? '!!null' : { boolean: '!!bool', bigint: '!!int', number: '!!float' }[typeof value as string];
    if (actual !== tag) this.fail(node, `${quote(source)} is not a ${tag}; remove the tag`);
    return value;
  }

  private fail(node: Yaml.ParsedNode, problem: string): never {
    throw new YamlError(this.lineAt(node.range?.[0] ?? 0), problem);
  }
}
