/** Seeded random data, biased toward what YAML, Helm and JavaScript mishandle. */

const PIECES = [
  'a',
  'web',
  'y',
  'N',
  'on',
  'Off',
  'null',
  '~',
  'true',
  '0',
  '1',
  '7',
  '08',
  '0755',
  '0o14',
  '0X1F',
  '0b11',
  '1e3',
  '1_000',
  '1.10',
  '.5',
  '.inf',
  '.NaN',
  '_',
  '2024-01-01',
  '12:30',
  ' ',
  '  ',
  '\n',
  '\n\n',
  '\r\n',
  '\t',
  ':',
  ': ',
  '- ',
  '-',
  '+',
  '#',
  ' #',
  '?',
  '|',
  '>',
  '&a',
  '*a',
  '!',
  '!!str',
  '%',
  '@',
  '`',
  '"',
  "'",
  '\\',
  '\\n',
  ',',
  '=',
  '.',
  '[',
  ']',
  '{',
  '}',
  '{{ .Release.Name }}',
  '$',
  '$HOME',
  '${X}',
  '%{if}',
  '$$',
  '<<',
  '---',
  '...',
  '__proto__',
  'constructor',
  'é',
  'e\u0301',
  '日本',
  '😀',
  '\u0085',
  '\u00a0',
  '\u2028',
  '\u007f',
  '\u001b',
  '\ufeff',
  'x '.repeat(50),
];

export class Random {
  constructor(private state: number) {}

  public below(limit: number) {
    this.state = (this.state * 48271 + 11) % 2147483647;
    return Math.floor(this.state / 7) % limit;
  }

  public pick<T>(items: readonly T[]) {
    return items[this.below(items.length)];
  }

  public times<T>(count: number, make: (i: number) => T) {
    return Array.from({ length: count }, (_, i) => make(i));
  }

  public text(pieces: readonly string[] = PIECES) {
    return this.times(this.pick([0, 1, 1, 1, 2, 2, 3, 5, 8]), () => this.pick(pieces)).join('');
  }

  /** Values whose keys come from a small set, so that layers collide. */
  public values(depth = 3): Record<string, any> {
    return Object.fromEntries(
      this.times(this.below(5), () => [
        this.below(5) ? this.pick(['a', 'b', 'c', 'deep']) : this.text(),
        this.value(depth),
      ]),
    );
  }

  public value(depth: number): any {
    const kind = this.below(depth > 0 ? 8 : 4);
    if (kind === 0) return this.pick([null, true, false, 0, -5, 0.1, 1e-7, 12345678, 2 ** 53 - 1]);
    if (kind < 4) return this.text();
    return kind === 4 ? this.times(this.below(3), () => this.value(depth - 1)) : this.values(depth - 1);
  }

  /** The text with a few slips of the kind that people type. */
  public mutate(text: string, slips = 1 + this.below(2)): string {
    if (slips === 0) return text;
    const at = this.below(text.length + 1);
    return this.mutate(
      text.slice(0, at) + (this.below(4) ? this.pick(PIECES) : '') + text.slice(at + this.pick([0, 0, 1, 2, 6])),
      slips - 1,
    );
  }
}
