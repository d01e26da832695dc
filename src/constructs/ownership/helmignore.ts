import * as fs from 'fs';
import * as path from 'path';
import { matchesGlob } from '../../model/glob';
import { quote, within } from '../../util/errors';
import { readText } from '../../util/files';
import { MAX_VALUES_FILE_BYTES } from '../../util/limits';

interface Rule {
  readonly glob: string;
  readonly isNegated: boolean;
  readonly isForFolders: boolean;
  /** A rule with no slash is held against a file's own name, at any depth. */
  readonly isForWholePath: boolean;
}

/** Helm adds this to every chart's rules. */
const HIDDEN_TEMPLATES = 'templates/.?*';

/** The files of a chart that Helm does not load. */
export class HelmIgnore {
  private readonly rules: Rule[];

  constructor(chart: string) {
    const file = path.join(chart, '.helmignore');
    this.rules = within(file, () => {
      const text = fs.existsSync(file) ? readText(file, MAX_VALUES_FILE_BYTES) : '';
      const lines = text.split('\n').map((line) => line.trim());
      return [...lines.filter((line) => line && !line.startsWith('#')), HIDDEN_TEMPLATES].map(ruleOf);
    });
  }

  /** Unlike in git, `!rule` brings nothing back: it leaves out all that does not match. */
  public ignores(name: string, isFolder: boolean): boolean {
    return this.rules.some(({ glob, isNegated, isForFolders, isForWholePath }) => {
      const subject = isForWholePath ? name : path.posix.basename(name);
      const matches = (isFolder || !isForFolders) && matchesGlob(glob, subject, '/');
      return matches !== isNegated;
    });
  }
}

function ruleOf(line: string): Rule {
  if (line.includes('**')) throw new Error(`Helm refuses the rule ${quote(line)}, since it has **; write a single *`);
  const pattern = line.replace(/^!/, '').replace(/\/$/, '');
  return {
    glob: asArgoGlob(pattern.replace(/^\//, '')),
    isNegated: line.startsWith('!'),
    isForFolders: line.endsWith('/'),
    isForWholePath: pattern.includes('/'),
  };
}

/** Go's own patterns have no braces, and negate a class with `^`. */
function asArgoGlob(pattern: string): string {
  const spellings: Record<string, string> = { '{': '\\{', '[^': '[!' };
  return pattern.replace(/\\.|\{|\[\^/g, (token) => spellings[token] ?? token);
}
