/** What a chart's templates say of its values. It is read from their text, so it errs toward "known". */
import { append } from '../util/collections';

const ACTION = /\{\{[^]*?\}\}/g;
const STRING = /"(?:[^"\\]|\\.)*"/g;
const QUOTED_WORD = /["`]([^"`\s]+)["`]/g;
const KEY_CHAIN = /(?:\.\w+)+/g;
const LOOKS_UP = /\b(index|get|hasKey|dig|pluck|pick|omit|list|tuple|include|template)\b/;
const CALLS_HELPER_WITH_DICT = /\b(include|template)\b.*\bdict\b/s;
const NAMED_ARGUMENT = /"(\w+)"\s+\$?\w*(?:\.\w+)*\.(\w+)/g;
const CONDITION = /^\{\{-? *(else +)?if\b/;
const WITH = /^\{\{-? *with\b/;
const END = /\{\{-? *end/;
const USES_BARE_DOT = /\{\{[^}]*[ (]\.[ )|}-]/;

/** How far into a `with` block we look. */
const BLOCK_LOOKAHEAD = 300;

export class Mentions {
  /** Each path from `.Values`, and each of its parents, joined by dots. */
  private readonly paths = new Set<string>();
  /** Keys that are read from some other dot or variable, or named in a string. They could be anywhere. */
  private readonly words = new Set<string>();
  /** The last keys of maps that are passed on whole, as to `toYaml` or `range`. */
  private readonly passedOn = new Set<string>();
  /** The names under which a key's map goes to helpers. */
  private readonly aliases = new Map<string, string[]>();

  constructor(private readonly inherited: readonly Mentions[] = []) {}

  public read(template: string): void {
    for (const { 0: action, index } of template.matchAll(ACTION)) {
      const end = index + action.length;
      this.readAction(action, template.slice(end, end + BLOCK_LOOKAHEAD));
    }
  }

  public has(keys: readonly string[]): boolean {
    const isOwn = this.paths.has(keys.join('.')) || this.words.has(keys.at(-1)!);
    return isOwn || this.inherited.some((other) => other.has(keys));
  }

  public passesOn(keys: readonly string[]): boolean {
    const all = this.withInherited();
    const names = new Set([keys.at(-1) ?? 'Values']);
    // A Set's iterator also visits what is added on the way, so aliases of aliases are found.
    for (const name of keys.length > 0 ? names : []) {
      for (const alias of all.flatMap(({ aliases }) => aliases.get(name) ?? [])) names.add(alias);
    }
    return all.some(({ passedOn }) => [...names].some((name) => passedOn.has(name)));
  }

  private readAction(action: string, following: string): void {
    if (LOOKS_UP.test(action)) {
      for (const [, word] of action.matchAll(QUOTED_WORD)) this.words.add(word);
    }
    // A map that goes to a helper under a name is passed on whole only if some template does that with the name.
    const namedArguments = CALLS_HELPER_WITH_DICT.test(action) ? [...action.matchAll(NAMED_ARGUMENT)] : [];
    const namesByKey = new Map(namedArguments.map(([, name, key]) => [key, name]));
    for (const [key, name] of namesByKey) append(this.aliases, key, name);

    const code = action.replace(STRING, '""');
    // What `with` names is passed on whole if its block soon uses the bare dot.
    const onlyOpens = WITH.test(code) && !USES_BARE_DOT.test(following.split(END)[0]);
    const mayPassOn = !CONDITION.test(code) && !onlyOpens;
    for (const [chain] of code.replaceAll(').', '.').matchAll(KEY_CHAIN)) {
      const keys = chain.slice(1).split('.');
      this.addChain(keys);
      const last = keys.at(-1)!;
      const isMap = last !== 'Values' || /\brange\b/.test(code);
      if (mayPassOn && isMap && !namesByKey.has(last)) this.passedOn.add(last);
    }
  }

  private addChain(keys: readonly string[]): void {
    if (!keys.includes('Values')) {
      for (const key of keys) this.words.add(key);
      return;
    }
    const fromRoot = keys.slice(keys.indexOf('Values') + 1);
    for (let depth = 1; depth <= fromRoot.length; depth++) this.paths.add(fromRoot.slice(0, depth).join('.'));
  }

  private withInherited(): Mentions[] {
    return [this, ...this.inherited.flatMap((other) => other.withInherited())];
  }
}
