/** A fault at one line of a YAML text. */
export class YamlError extends Error {
  constructor(
    public readonly line: number,
    public readonly problem: string,
  ) {
    super(`line ${line}: ${problem}`);
  }
}

/** YAML that we refuse though some Helm reads it, because readers disagree on it or it is past a limit of ours. */
export class UnsupportedYamlError extends YamlError {}

// Go refuses the control characters. It takes U+0085, U+2028 and U+2029 for line ends, which YAML 1.2 does not.
const UNPRINTABLE = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/;

/**
 * After a list item that is empty, js-yaml takes the next item of an outer list for one of the inner. So such an item
 * is filled with this character, which no text that we accept can hold, and which is taken out of every scalar again.
 */
const FILLER = '\x85';
const EMPTY_ITEM = /^( *(?:[-?:] +){0,200})-(?=(?:[ \t]+#.*|[ \t]*)\n(?:[ \t]*(?:#.*)?\n){0,10000}( *)-(?:\s|$))/gm;

/** A YAML text, made ready for the parser. Each line keeps its number. */
export class YamlSource {
  public readonly text: string;
  private lineStarts?: number[];

  constructor(given: string) {
    const text = given.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
    refuseUnprintable(text);
    this.text = text.replace(EMPTY_ITEM, (item, before: string, beforeNext: string) =>
      beforeNext.length < before.length ? `${item} ${FILLER}` : item,
    );
  }

  /** The line, counted from 1, that holds this offset. */
  public lineAt(offset: number): number {
    const starts = (this.lineStarts ??= this.findLineStarts());
    let low = 0;
    let high = starts.length;
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (starts[middle] <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  /** The scalar that the parser has read between two offsets, as the user wrote it. */
  public withoutFiller(scalar: string, start: number, end: number): string {
    // An escape in double quotes can give the same character.
    if (!scalar.includes(FILLER) || !this.text.slice(start, end).includes(FILLER)) return scalar;
    return scalar === FILLER ? '' : scalar.replaceAll(`- ${FILLER}`, '-');
  }

  /** The text from this offset to the end of its line. */
  public restOfLine(offset: number): string {
    const end = this.text.indexOf('\n', offset);
    return this.text.slice(offset, end < 0 ? undefined : end);
  }

  public linesBeneath(line: number): string[] {
    const starts = (this.lineStarts ??= this.findLineStarts());
    const indent = this.restOfLine(starts[line - 1]).search(/[^\s-]/);
    const lines: string[] = [];
    let length = 0;
    for (let index = line; index < starts.length; index++) {
      const text = this.restOfLine(starts[index]);
      const isDeeper = text.search(/\S/) > indent;
      if (!isDeeper && /^\s*[^\s#]/.test(text)) break;
      lines.push(text.replace(` ${FILLER}`, ''));
      if (isDeeper) length = lines.length;
    }
    return lines.slice(0, length);
  }

  private findLineStarts(): number[] {
    const starts = [0];
    for (const { index } of this.text.matchAll(/\n/g)) starts.push(index + 1);
    return starts;
  }
}

function refuseUnprintable(text: string): void {
  const found = UNPRINTABLE.exec(text);
  if (!found) return;
  const line = text.slice(0, found.index).split('\n').length;
  const code = found[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  const fix = `remove it, or write it as "\\u${code}" in double quotes`;
  throw new UnsupportedYamlError(line, `holds the invisible character U+${code}; ${fix}`);
}
