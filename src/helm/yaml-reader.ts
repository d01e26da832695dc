import type * as Yaml from 'yaml';
import { MAX_DEPTH, MAX_DOCUMENTS, MAX_OBJECT_BYTES, MAX_VALUES_TOKENS, TOO_DEEP } from './limits';
import { Converter, YamlError } from './yaml-converter';
import { Json, KeyPath } from '../util/json';

/** One YAML document, as Helm and kubectl read it. */
export interface YamlDocument {
  readonly data: Json;
  /** The line of a value or, where it is absent, of its nearest parent. */
  lineOf(path: KeyPath): number;
  commentCount(): number;
  /** The line of a block string that runs into the end of the text, with no final newline. */
  readonly unendedBlockLine?: number;
}

// Go refuses the control characters. It takes U+0085, U+2028 and U+2029 for line ends, which YAML 1.2 does not.
const UNPRINTABLE = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/;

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

/** Reads every document. Aliases may add 1.5 MiB to one, and eight times that to them all. */
export function readYaml(source: string, maxTokens: number = MAX_VALUES_TOKENS): YamlDocument[] {
  const text = source.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  let lines: Yaml.LineCounter | undefined;
  const lineAt = (offset: number): number => (lines ??= countLines(text)).linePos(offset).line;

  const odd = UNPRINTABLE.exec(text);
  if (odd) {
    const code = odd[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    throw new YamlError(lineAt(odd.index), `holds the invisible character U+${code}; remove it, or write it as "\\u${code}" in double quotes`);
  }
  let spare = 8 * MAX_OBJECT_BYTES;
  return parse(text, lineAt, maxTokens).map((document, i, all) => {
    const converter = new Converter(yaml(), text, lineAt, Math.min(spare, MAX_OBJECT_BYTES));
    const data = converter.convert(document.contents, 0);
    spare -= converter.expansion;
    return {
      data,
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

function parse(text: string, lineAt: (offset: number) => number, maxTokens: number): Yaml.Document.Parsed[] {
  const { Composer, Lexer, Parser } = yaml();
  const parser = new Parser();
  // Stepping the parser lets deep nesting be refused before it can exhaust the stack.
  const tokens: Yaml.CST.Token[] = [];
  let [count, documentCount] = [0, 0];
  const refuse = (what: string): never => { throw new YamlError(lineAt(parser.offset), `the text has more than ${what}, which is the limit; split it`); };
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > maxTokens) refuse(`${maxTokens.toLocaleString('en-US')} YAML tokens`);
    for (const token of parser.next(lexeme)) {
      if (token.type === 'document' && ++documentCount >= MAX_DOCUMENTS) refuse(`${MAX_DOCUMENTS.toLocaleString('en-US')} documents`);
      tokens.push(token);
    }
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
