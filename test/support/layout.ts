import { Random } from './random';

const SCALARS = ['a', 'on', '0755', '1.10', 'two words', 'a#b', 'x:y', '-1', '~', 'é', 'http://a/b?c=d'];

/** Writes random values in the many ways that people lay YAML out. Go accepts them all. */
export class Layout {
  private keyCount = 0;

  constructor(private readonly random: Random) {}

  public file() {
    const { random } = this;
    const start = random.pick(['', '', '---\n', '# note\n\n', '--- # note\n']);
    const end = random.pick(['', '', '\n\n', '# end', '...\n']);
    const text = start + this.blockMap(random.pick([0, 0, 2]), 3) + end;
    return random.pick(['', '', '\ufeff']) + text.replaceAll('\n', random.pick(['\n', '\n', '\r\n']));
  }

  private blockMap(indent: number, depth: number): string {
    const entry = () => `${' '.repeat(indent)}${this.key()}:${this.value(indent, depth, true)}`;
    return this.random.times(1 + this.random.below(3), entry).join('');
  }

  private blockList(indent: number, depth: number): string {
    const item = () => {
      const isCompactMap = depth > 0 && this.random.below(3) === 0;
      const rest = isCompactMap
        ? ` ${this.blockMap(indent + 2, depth - 1).trimStart()}`
        : this.value(indent, depth, false);
      return `${' '.repeat(indent)}-${rest}`;
    };
    return this.random.times(1 + this.random.below(3), item).join('');
  }

  /** What follows a colon or a dash, up to the end of its last line. */
  private value(indent: number, depth: number, isInMap: boolean): string {
    const { random } = this;
    const inner = indent + random.pick([1, 2, 2, 4]);
    const simple = [
      () => this.lineEnd(),
      () => ` ${random.pick(SCALARS)}${this.lineEnd()}`,
      () => ` ${this.quoted(indent)}${random.pick(['# close\n', this.lineEnd()])}`,
      () => ` one\n${' '.repeat(inner)}two\n`,
      () =>
        ` ${random.pick(['|', '|-', '|+', '>', '>-'])}\n${['one', '-', '  # two'].map((line) => `${' '.repeat(inner)}${line}\n`).join('')}`,
    ];
    const nested = [
      () => ` ${this.flow(indent, depth - 1)}${random.pick(['# close\n', this.lineEnd()])}`,
      () => this.lineEnd() + this.blockMap(inner, depth - 1),
      () => this.lineEnd() + this.blockList(isInMap && random.below(2) ? indent : inner, depth - 1),
    ];
    return random.pick(depth > 0 ? [...simple, ...nested, ...nested] : simple)();
  }

  private flow(indent: number, depth: number): string {
    const { random } = this;
    const gap = () => random.pick(['', ' ', this.anyBreak(indent), ` # note${this.anyBreak(indent)}`]);
    const scalar = () => (random.below(2) ? random.pick(SCALARS.slice(0, -1)) : this.quoted(indent));
    const value = () => (depth > 0 && random.below(3) === 0 ? this.flow(indent, depth - 1) : scalar());
    const isMap = random.below(2) === 0;
    const items = random.times(random.below(4), () => gap() + (isMap ? `${this.key()}: ${value()}` : value()));
    const body = items.join(',') + (items.length > 0 ? random.pick(['', ',']) : '') + gap();
    return isMap ? `{${body}}` : `[${body}]`;
  }

  private quoted(indent: number) {
    const quote = this.random.pick(['"', "'"]);
    return `${quote}one${this.random.pick(['', ': #', this.anyBreak(indent), `\n${this.anyBreak(indent)}`])}two${quote}`;
  }

  /** Inside quotes and brackets, Go heeds no indentation. */
  private anyBreak(indent: number) {
    return `\n${' '.repeat(this.random.pick([0, indent, indent, indent + 2]))}`;
  }

  private key() {
    const quote = this.random.pick(['', '', '"', "'"]);
    return `${quote}k${this.keyCount++ % 7}${quote}`;
  }

  private lineEnd() {
    return this.random.pick(['\n', '\n', '  \n', ' # note\n', '\n\n', '\n# note\n']);
  }
}
