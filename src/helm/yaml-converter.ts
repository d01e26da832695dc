import type * as Yaml from 'yaml';
import { MAX_DEPTH, MAX_OBJECT_BYTES, TOO_DEEP } from './limits';
import { floatKey, resolvePlain } from './scalars';
import { bytes, quote } from '../util/errors';
import { isMap, Json, JsonMap, setKey } from '../util/json';

/** A fault at one line of a YAML text. */
export class YamlError extends Error {
  constructor(public readonly line: number, public readonly problem: string) {
    super(`line ${line}: ${problem}`);
  }
}

// A block of nothing but spaces, and a blank line after an escaped line break.
const MISREAD = /^[|>][-+]?\d.*\n+ [ \n]*$|^"[^]*\\\n[ \t]*\n/;

interface Anchored { readonly value: Json; readonly size: number; readonly height: number }

/** Turns one parsed document into data, by the rules of Go's YAML reader. */
export class Converter {
  public unendedBlockLine?: number;
  public expansion = 0;
  private readonly anchors = new Map<string, Anchored | 'open'>();
  private size = 0;
  private deepest = 0;

  constructor(
    private readonly lib: typeof Yaml,
    private readonly text: string,
    private readonly lineAt: (offset: number) => number,
    private readonly maxExpansion: number,
  ) {}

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
    if (this.expansion > this.maxExpansion) this.fail(alias, `aliases expand to more than the limit of ${bytes(MAX_OBJECT_BYTES)} in a document, or eight times that in a file; use fewer`);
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
