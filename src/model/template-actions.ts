/** The actions of a set's Go template as the user wrote them, and the parameters that they read. */
import { actionsOf } from './go-template';

const STRING = /"(?:[^"\\]|\\.)*"|`[^`]*`/g;
/** How a string with actions is written into values text, so that its result is quoted. */
const QUOTING_WRAPPER = /^printf (?<format>"(?:[^"\\]|\\.)*") (?<operands>[^]+) \| toJson$/;
const OPERAND_TOKEN = /"(?:[^"\\]|\\.)*"|`[^`]*`|[^]/g;
const CHAIN = /(?<![\w).$])\$?\.([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)/g;
const OPENS_BLOCK = /^(if|range|with|define|block)\b/;

export interface Action {
  /** Without its braces. */
  readonly text: string;
  /** The names that it reads from the dot, such as `path.basename`. */
  readonly reads: readonly string[];
  /** The name, if it does nothing but print that. */
  readonly prints?: string;
  /** Whether all of it runs for every result: it is in no block, and has no `and` or `or`. */
  readonly alwaysRuns: boolean;
  /** Whether it is a whole string of values text. */
  readonly isQuotedAlone: boolean;
}

export function actionsIn(template: string): Action[] {
  const actions: Action[] = [];
  let depth = 0;
  for (const written of actionsOf(template)) {
    const { format, operands } = QUOTING_WRAPPER.exec(written)?.groups ?? {};
    for (const text of operands ? operandsIn(operands) : [written]) {
      const code = withoutStrings(text);
      actions.push({
        text,
        reads: [...code.matchAll(CHAIN)].map(([, name]) => name),
        prints: /^\.([\w.]+)$/.exec(text)?.[1],
        alwaysRuns: depth === 0 && !/(?<![\w.])(and|or)\b/.test(code),
        isQuotedAlone: format === '"%v"',
      });
    }
    if (OPENS_BLOCK.test(written)) depth++;
    if (written === 'end') depth--;
  }
  return actions;
}

export function withoutStrings(action: string): string {
  return action.replace(STRING, '""');
}

/** Split at the spaces that are outside parentheses, and each without its own. */
function operandsIn(list: string): string[] {
  const operands = [''];
  let depth = 0;
  for (const [token] of list.matchAll(OPERAND_TOKEN)) {
    if (token === '(') depth++;
    if (token === ')') depth--;
    if (token === ' ' && depth === 0) operands.push('');
    else operands[operands.length - 1] += token;
  }
  return operands.map((operand) => operand.replace(/^\(([^]*)\)$/, '$1'));
}
