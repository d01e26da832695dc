import * as fs from 'fs';
import * as path from 'path';
import { ROOT } from './files';

export const PAGES = ['README.md', ...fs.readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)];

/** A fenced block. Its tag, the word after its language, says how it is tested: see docs/contributing.md. */
export interface Block {
  language: string;
  tag: string;
  code: string;
}

export function blocksOf(page: string): Block[] {
  const text = fs.readFileSync(path.join(ROOT, page), 'utf8');
  return [...text.matchAll(/^```(\w*) ?(.*)\n([^]*?)^```$/gm)].map(([, language, tag, code]) => ({
    language,
    tag,
    code,
  }));
}

/** The block that is tagged `test=<name>`. */
export function docBlock(name: string) {
  const found = PAGES.flatMap(blocksOf).filter(({ tag }) => tag === `test=${name}`);
  if (found.length !== 1) throw new Error(`${found.length} blocks of the docs are tagged test=${name}`);
  return found[0].code;
}

/** A page's input files, and its untagged TypeScript as the one program main.ts. */
export function filesOf(page: string): Record<string, string> {
  const blocks = blocksOf(page);
  const files = blocks
    .filter(({ tag }) => tag.startsWith('file='))
    .map(({ tag, code }) => [tag.slice('file='.length), code]);
  const program = blocks
    .filter(({ language, tag }) => language === 'ts' && !tag)
    .map(({ code }) => code)
    .join('\n');
  const ending = program.includes('app.synth()') ? '' : 'app.synth();\n';
  return Object.fromEntries(program ? [...files, ['main.ts', program + ending]] : files);
}
