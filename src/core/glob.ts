const compiled = new Map<string, RegExp | undefined>();

/** Matches as the glob library of Argo CD does. `*` and `?` stop at the separator, if there is one. A malformed glob matches nothing. */
export function matchesGlob(glob: string, text: string, separator: '' | '/' = ''): boolean {
  const key = `${separator}\n${glob}`;
  if (!compiled.has(key)) compiled.set(key, compile(glob, separator ? '[^/]' : '[^]'));
  return compiled.get(key)?.test(text) ?? false;
}

export function escapeGlob(text: string): string {
  return text.replace(/[*?[\]{},\\]/g, '\\$&');
}

export function escapeRegExp(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}

function compile(glob: string, one: string): RegExp | undefined {
  let depth = 0;
  const source = glob.replace(/\\[^]|\*+|\[!?[^\]]+\]|[^]/g, (token) => {
    if (token[0] === '\\') return escapeRegExp(token.slice(1));
    if (token[0] === '*') return token.length > 1 ? '[^]*' : `${one}*`;
    if (token[0] === '[') return token.replace(/^\[\^/, '[\\^').replace(/^\[!/, '[^');
    if (token === '?') return one;
    if (token === '{') return depth++, '(?:';
    if (token === '}' && depth > 0) return depth--, ')';
    return token === ',' && depth > 0 ? '|' : escapeRegExp(token);
  });
  try {
    return new RegExp(`^(?:${source})$`);
  } catch {
    return undefined;
  }
}
