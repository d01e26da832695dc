import { append } from '../util/collections';

const LOOKS_UP = /\b(index|get|hasKey|dig|pluck|pick|omit|list|tuple|include|template)\b/;
const NAMED_ARGUMENT = /"(\w+)"\s+\$?\w*(?:\.\w+)*\.(\w+)/g;

/** What a chart's templates say of its values. It is read from their text, so it errs toward "known". */
export class Mentions {
  /** Each path from `.Values`, and each of its parents, joined by dots. */
  private readonly paths = new Set<string>();
  /** Keys that are read from some other dot or variable, or named in a string. They could be anywhere. */
  private readonly words = new Set<string>();
  /** The last keys of maps that are passed on whole, as to `toYaml` or `range`. */
  private readonly passedOn = new Set<string>();
  private readonly aliases = new Map<string, string[]>();

  constructor(private readonly inherited: readonly Mentions[] = []) {}

  public read(template: string): this {
    for (const { 0: action, index } of template.matchAll(/\{\{[^]*?\}\}/g)) {
      for (const [, word] of action.matchAll(/["`]([^"`\s]+)["`]/g)) if (LOOKS_UP.test(action)) this.words.add(word);
      // A map that goes to a helper under a name is passed on whole only if some template does that with the name.
      const named = new Map(
        /\b(include|template)\b.*\bdict\b/s.test(action)
          ? [...action.matchAll(NAMED_ARGUMENT)].map(([, name, key]) => [key, name])
          : [],
      );
      for (const [key, name] of named) append(this.aliases, key, name);
      const code = action.replace(/"(?:[^"\\]|\\.)*"/g, '""');
      const isCondition = /^\{\{-? *(else +)?if\b/.test(code);
      // What `with` names is passed on whole if its block soon uses the bare dot.
      const isOpened =
        /^\{\{-? *with\b/.test(code) &&
        !/\{\{[^}]*[ (]\.[ )|}-]/.test(
          template.slice(index + action.length, index + action.length + 300).split(/\{\{-? *end/)[0],
        );
      for (const [chain] of code.replace(/\)\./g, '.').matchAll(/(?:\.\w+)+/g)) {
        const keys = chain.slice(1).split('.');
        const fromRoot = keys.slice(keys.indexOf('Values') + 1);
        if (keys.includes('Values')) fromRoot.forEach((_, i) => this.paths.add(fromRoot.slice(0, i + 1).join('.')));
        else keys.forEach((key) => this.words.add(key));
        if (
          !isCondition &&
          !isOpened &&
          !named.has(keys.at(-1)!) &&
          (keys.at(-1) !== 'Values' || /\brange\b/.test(code))
        ) {
          this.passedOn.add(keys.at(-1)!);
        }
      }
    }
    return this;
  }

  public has(path: readonly string[]): boolean {
    return (
      this.paths.has(path.join('.')) || this.words.has(path.at(-1)!) || this.inherited.some((other) => other.has(path))
    );
  }

  public passesOn(path: readonly string[]): boolean {
    const all = this.withInherited();
    const names = new Set([path.at(-1) ?? 'Values']);
    for (const name of path.length > 0 ? names : []) {
      for (const { aliases } of all) aliases.get(name)?.forEach((alias) => names.add(alias));
    }
    return all.some(({ passedOn }) => [...names].some((name) => passedOn.has(name)));
  }

  private withInherited(): Mentions[] {
    return [this, ...this.inherited.flatMap((other) => other.withInherited())];
  }
}
