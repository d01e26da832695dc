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

/** The links of the pages in a checkout or an installed package that lead to no file, or to no heading. */
export function brokenLinksIn(root: string) {
  const textOf = (file: string) => fs.readFileSync(path.join(root, file), 'utf8');
  const anchorsOf = (file: string) =>
    [...textOf(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  return PAGES.flatMap((page) => {
    const links = [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
    const broken = links.filter(([, target, anchor]) => {
      const file = target ? path.join(path.dirname(page), target) : page;
      return !fs.existsSync(path.join(root, file)) || (anchor && !anchorsOf(file).includes(anchor));
    });
    return broken.map(([link]) => `${page}: ${link}`);
  });
}
