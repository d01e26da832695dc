import { unique } from '../util/collections';

/** From the places in a text that a glob has reached, the places that one more part of it reaches. */
type Step = (text: string, places: readonly number[]) => readonly number[];

/** An escaped character, stars, a class, or any one character. */
const TOKEN = /\\[^]|\*+|\[!?[^\]]+\]|[^]/g;
const RANGE = /([^])(?:-([^]))?/g;
const MAX_BRACE_DEPTH = 100;

/**
 * Matches as the glob library of Argo CD does. `*` and `?` stop at the separator, if there is one.
 * A malformed glob matches nothing.
 *
 * It follows all ways through the text at once, since a regular expression with many stars can take for ever.
 */
export function matchesGlob(glob: string, text: string, separator: '' | '/' = ''): boolean {
  const whole = compile(glob, separator);
  return whole !== undefined && whole(text, [0]).includes(text.length);
}

export function isGlob(text: string): boolean {
  return compile(text, '') !== undefined;
}

export function escapeGlob(text: string): string {
  return text.replace(/[*?[\]{},\\]/g, '\\$&');
}

function compile(glob: string, separator: string): Step | undefined {
  // The alternatives of each brace that is open. The glob itself counts as the outermost.
  const braces: Step[][][] = [[[]]];
  const add = (step: Step): void => {
    const alternative = braces.at(-1)!.at(-1)!;
    alternative.push(step);
  };

  for (const [token] of glob.matchAll(TOKEN)) {
    const isInBraces = braces.length > 1;
    if (token === '[' || braces.length > MAX_BRACE_DEPTH) return undefined;
    if (token === '{') braces.push([[]]);
    else if (token === ',' && isInBraces) braces.at(-1)!.push([]);
    else if (token === '}' && isInBraces) add(anyOf(braces.pop()!.map(inTurn)));
    else add(stepOf(token, separator));
  }
  return braces.length === 1 ? inTurn(braces[0][0]) : undefined;
}

function stepOf(token: string, separator: string): Step {
  if (token === '?') return oneCharacter((char) => char !== separator);
  if (token === '*') return anyRun((char) => char !== separator);
  if (token.startsWith('**')) return anyRun(() => true);
  if (token.startsWith('[')) return characterClass(token.slice(1, -1));
  return oneCharacter((char) => char === token.at(-1));
}

function characterClass(body: string): Step {
  const isNegated = body.startsWith('!');
  const ranges = [...body.slice(isNegated ? 1 : 0).matchAll(RANGE)];
  const isListed = (char: string): boolean => ranges.some(([, low, high = low]) => low <= char && char <= high);
  return oneCharacter((char) => isListed(char) !== isNegated);
}

function oneCharacter(accepts: (char: string) => boolean): Step {
  return (text, places) => places.filter((at) => at < text.length && accepts(text[at])).map((at) => at + 1);
}

function anyRun(accepts: (char: string) => boolean): Step {
  return (text, places) => {
    const reached = new Set(places);
    // A Set's iterator also visits what is added on the way.
    for (const at of reached) {
      if (at < text.length && accepts(text[at])) reached.add(at + 1);
    }
    return [...reached];
  };
}

function inTurn(steps: readonly Step[]): Step {
  return (text, start) => steps.reduce((places, step) => step(text, places), start);
}

function anyOf(alternatives: readonly Step[]): Step {
  return (text, places) => unique(alternatives.flatMap((alternative) => alternative(text, places)));
}
