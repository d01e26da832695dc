/** From the places in a text that a glob has reached, the places that one more part of it reaches. */
type Step = (text: string, places: readonly number[]) => number[];

const compiled = new Map<string, Step | undefined>();

/**
 * Matches as the glob library of Argo CD does. `*` and `?` stop at the separator, if there is one. A malformed glob matches nothing.
 *
 * It follows all ways through the text at once, since a regular expression with many stars can take for ever.
 */
export function matchesGlob(glob: string, text: string, separator: '' | '/' = ''): boolean {
  const key = `${separator}\n${glob}`;
  if (!compiled.has(key)) compiled.set(key, compile(glob, separator));
  return compiled.get(key)?.(text, [0]).includes(text.length) ?? false;
}

export function escapeGlob(text: string): string {
  return text.replace(/[*?[\]{},\\]/g, '\\$&');
}

const inTurn =
  (steps: readonly Step[]): Step =>
  (text, start) =>
    steps.reduce((places, step) => step(text, places), [...start]);
const oneCharacter =
  (accepts: (char: string) => boolean): Step =>
  (text, places) =>
    places.filter((at) => at < text.length && accepts(text[at])).map((at) => at + 1);

function compile(glob: string, separator: string): Step | undefined {
  // The alternatives of each brace that is open.
  const open: Step[][][] = [[[]]];
  for (const [token] of glob.matchAll(/\\[^]|\*+|\[!?[^\]]+\]|[^]/g)) {
    if (token === '[' || open.length > 100) return undefined;
    if (token === '{') {
      open.push([[]]);
    } else if (token === ',' && open.length > 1) {
      open.at(-1)!.push([]);
    } else {
      const options = token === '}' && open.length > 1 ? open.pop()!.map(inTurn) : undefined;
      open
        .at(-1)!
        .at(-1)!
        .push(
          options
            ? (text, places) => [...new Set(options.flatMap((option) => option(text, places)))]
            : stepOf(token, separator),
        );
    }
  }
  return open.length === 1 ? inTurn(open[0][0]) : undefined;
}

function stepOf(token: string, separator: string): Step {
  if (token === '?') return oneCharacter((char) => char !== separator);
  if (token[0] === '[') {
    const ranges = [...token.slice(token[1] === '!' ? 2 : 1, -1).matchAll(/([^])(?:-([^]))?/g)];
    return oneCharacter(
      (char) => ranges.some(([, low, high = low]) => low <= char && char <= high) !== (token[1] === '!'),
    );
  }
  if (token[0] !== '*') return oneCharacter((char) => char === token.at(-1));
  return (text, places) => {
    const reached = new Set(places);
    for (const at of reached) if (at < text.length && (token.length > 1 || text[at] !== separator)) reached.add(at + 1);
    return [...reached];
  };
}
