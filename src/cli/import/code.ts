/** Props as a tree that can be both printed as TypeScript and run, so that what is printed has been tried. */
import { isMap, setKey } from '../../util/json';
import { isZero, Shape } from '../../util/shape';

/** A name, or with `args` a call. `text` is always ours, and never from a manifest. */
export class Code {
  constructor(
    public readonly text: string,
    public readonly compute: (...args: never[]) => unknown,
    public readonly args?: readonly unknown[],
  ) {}
}

export type Props = Record<string, unknown>;

/** A call of a static method. Arguments that are absent at the end are left out. */
export function call<T extends { name: string }>(type: T, method: keyof T & string, ...args: unknown[]): Code {
  while (args.length > 0 && args.at(-1) === undefined) args.pop();
  return new Code(`${type.name}.${method}`, type[method] as Code['compute'], args);
}

export function evaluate<T>(value: unknown): T {
  if (value instanceof Code) return value.compute(...((value.args ?? []).map(evaluate) as never[])) as T;
  if (Array.isArray(value)) return value.map(evaluate) as T;
  if (!isMap(value)) return value as T;
  const result: Props = {};
  for (const key of Object.keys(value)) setKey(result, key, evaluate(value[key]));
  return result as T;
}

/** Data that `readSpec` gave, without defaults, with enums by name, and in the order of the shape's fields. */
export function tidy<T = Props>(value: unknown, shape: Shape): T {
  if (shape.enum) {
    const member = Object.keys(shape.enum.members).find((name) => shape.enum!.members[name] === value);
    return new Code(`${shape.enum.name}.${member}`, () => value) as T;
  }
  if (shape.type === 'list') return (value as unknown[]).map((item) => tidy(item, shape.of!)) as T;
  if (shape.type !== 'struct') return value as T;
  const props: Props = {};
  for (const [prop, field] of Object.entries(shape.fields!)) {
    const given = (value as Props)[prop];
    if (given === undefined || given === field.fallback) continue;
    const tidied = tidy(given, field);
    if (!isZero(tidied, field)) props[prop] = tidied;
  }
  return props as T;
}

const WIDTH = 110;

/** Prints values, and notes which names they need imported. */
export class Printer {
  public readonly names = new Set<string>();

  /** `column` is where the value starts on its line. */
  public print(value: unknown, indent: string, column: number): string {
    const flat = this.flat(value, WIDTH - column - 1);
    if (flat !== undefined) return flat;
    if (typeof value === 'string') return stringLiteral(value);
    if (typeof value !== 'object' || value === null) return String(value);

    const inner = `${indent}  `;
    const lines = (entries: readonly (readonly [string, unknown])[]): string =>
      `\n${entries.map(([lead, item]) => `${inner}${lead}${this.print(item, inner, inner.length + lead.length)},\n`).join('')}${indent}`;
    if (!(value instanceof Code)) {
      return Array.isArray(value) ? `[${lines(entriesOf(value))}]` : `{${lines(entriesOf(value))}}`;
    }
    if (!value.args) return value.text;
    // Props hug their call, as people write them.
    const head = isMap(value.args.at(-1))
      ? this.flat(new Code(value.text, value.compute, value.args.slice(0, -1)), Infinity)
      : undefined;
    if (head === undefined) return `${value.text}(${lines(entriesOf(value.args))})`;
    return `${head.slice(0, -1)}${value.args.length > 1 ? ', ' : ''}${this.print(value.args.at(-1), indent, WIDTH)})`;
  }

  /** The value on one line, if it fits in `room`. */
  private flat(value: unknown, room: number): string | undefined {
    if (value instanceof Code) this.names.add(/^(?:new )?(\w+)/.exec(value.text)![1]);
    if (typeof value !== 'object' || value === null) {
      const text = typeof value === 'string' ? stringLiteral(value) : String(value);
      return text.length <= room && !text.includes('\n') ? text : undefined;
    }
    if (value instanceof Code && !value.args) return value.text.length <= room ? value.text : undefined;
    const [open, close] =
      value instanceof Code ? [`${value.text}(`, ')'] : Array.isArray(value) ? ['[', ']'] : ['{ ', ' }'];
    const items = (value instanceof Code ? value.args! : value) as Props;
    let text = '';
    // Most attempts fail after a few items, so the others are not looked at.
    for (const key of Object.keys(items)) {
      const item = items[key];
      if (item === undefined && !Array.isArray(items)) continue;
      const lead = Array.isArray(items) ? '' : leadOf(key);
      const printed = this.flat(item, room - open.length - close.length - text.length - lead.length);
      if (printed === undefined) return undefined;
      text += `${lead}${printed}, `;
    }
    return text === '' ? open.trim() + close.trim() : open + text.slice(0, -2) + close;
  }
}

/** Each item, with what stands before it. */
function entriesOf(value: object): (readonly [string, unknown])[] {
  if (Array.isArray(value)) return value.map((item) => ['', item]);
  return Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => [leadOf(key), item]);
}

function leadOf(key: string): string {
  // Written plainly, __proto__ would set the prototype and be no key.
  if (key === '__proto__') return "['__proto__']: ";
  return /^[A-Za-z_$][\w$]*$/.test(key) ? `${key}: ` : `${oneLine(key)}: `;
}

const INVISIBLE = /[\x00-\x09\x0b-\x1f\x7f-\xa0\p{Cf}\p{Zl}\p{Zp}\p{Cs}]/gu;
const escapeInvisible = (text: string): string =>
  text.replace(
    INVISIBLE,
    (char) => ({ '\t': '\\t', '\r': '\\r' })[char] ?? `\\u{${char.codePointAt(0)!.toString(16)}}`,
  );

function oneLine(text: string): string {
  return `'${/[^ -&(-[\]-~]/.test(text) ? escapeInvisible(text.replace(/['\\]/g, '\\$&')).replace(/\n/g, '\\n') : text}'`;
}

/** Lines stay lines, unless an editor that trims them would change the text. */
function stringLiteral(text: string): string {
  if (!text.slice(0, -1).includes('\n')) return oneLine(text);
  return `\`\\\n${escapeInvisible(text.replace(/[`\\]|\$(?=\{)/g, '\\$&')).replace(/ \n/g, '\\x20\n')}\``;
}
