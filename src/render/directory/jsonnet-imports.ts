/** Jsonnet can import any file of the machine, but only by a path that is written out. */
import * as fs from 'fs';
import * as path from 'path';
import { quote } from '../../util/errors';
import { isInside } from '../../util/files';

/** Space and comments. */
const GAP = String.raw`(?:\s|(?:#|//)[^\n]*\n|/\*(?:[^*]|\*(?!/))*\*/)*`;
const LITERAL = String.raw`"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|@"(?:[^"]|"")*"|@'(?:[^']|'')*'`;
/** It also finds what only looks like an import, inside a string or a comment. That way none can hide. */
const IMPORT = new RegExp(`import(?=(str|bin)?${GAP}(${LITERAL}))`, 'g');

const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

export interface JsonnetProgram {
  readonly file: string;
  /** The code of its variables. */
  readonly snippets: readonly string[];
  readonly searchPath: readonly string[];
  /** Of the repository. */
  readonly root: string;
}

export function refuseImportsOutside({ file, snippets, searchPath, root }: JsonnetProgram): void {
  const realRoot = fs.realpathSync(root);
  const visited = new Set<string>();

  const visitCode = (code: string, folders: readonly string[]): void => {
    for (const [, asData, literal] of code.matchAll(IMPORT)) {
      const name = textOf(literal);
      // The path is not cleaned, since ".." after a link leads elsewhere.
      const candidates = path.isAbsolute(name) ? [name] : folders.map((folder) => `${folder}/${name}`);
      for (const candidate of candidates.filter((each) => fs.existsSync(each))) {
        if (!isInside(realRoot, fs.realpathSync.native(candidate))) {
          throw new Error(`it imports ${quote(name)}, which is outside its repository`);
        }
        if (!asData) visitFile(candidate);
      }
    }
  };
  const visitFile = (imported: string): void => {
    const folder = fs.realpathSync.native(path.dirname(imported));
    const place = path.join(folder, path.basename(imported));
    if (visited.has(place) || !fs.statSync(imported).isFile()) return;
    visited.add(place);
    visitCode(fs.readFileSync(imported, 'utf8'), [folder, ...searchPath]);
  };

  visitFile(file);
  for (const snippet of snippets) visitCode(snippet, searchPath);
}

function textOf(literal: string): string {
  if (literal.startsWith('@')) return literal.slice(2, -1).replaceAll(literal[1].repeat(2), literal[1]);
  const text = literal.slice(1, -1).replace(/\\(u[\da-f]{4}|[^])/gi, (_, escaped: string) => {
    return escaped.length > 1 ? String.fromCharCode(parseInt(escaped.slice(1), 16)) : (ESCAPES[escaped] ?? escaped);
  });
  // In C++ a path ends at a NUL.
  return text.split('\0')[0];
}
