import * as fs from 'fs';
import * as path from 'path';
import { bytes, messageOf } from './errors';

/** Reads a UTF-8 file, without its BOM. `file` may be a descriptor. */
export function readText(file: string | number, maxBytes: number): string {
  let content: Buffer;
  try {
    const stat = typeof file === 'number' ? fs.fstatSync(file) : fs.statSync(file);
    if (typeof file === 'string' && !stat.isFile() && !stat.isFIFO()) throw new Error('it is not a file');
    refusePast(stat.size, maxBytes);
    content = fs.readFileSync(file);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new Error(missing ? `no such file (a relative path starts at ${process.cwd()})` : messageOf(error));
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(content);
  } catch {
    throw new Error('it is not UTF-8 text; save it as UTF-8');
  }
}

export function refusePast(size: number, maxBytes: number): void {
  if (size > maxBytes) throw new Error(`it has ${bytes(size)} and the limit is ${bytes(maxBytes)}; split it`);
}

/** The content of files, by their paths from one folder. */
export type Files = Record<string, string | Buffer>;

/** Writes files that are all made already, so that a refusal leaves nothing half written. `owned` subfolders lose their other files. */
export function writeFiles(folder: string, files: Files, owned: readonly string[] = []): void {
  for (const name of owned) fs.rmSync(path.join(folder, name), { recursive: true, force: true });
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }
}

/** The paths of the files beneath a folder, in order. Hidden files and folders, such as .git, are passed over. */
export function listFiles(folder: string): string[] {
  return fs.readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => (entry.isDirectory() ? listFiles(path.join(folder, entry.name)) : [path.join(folder, entry.name)]));
}

export function isInside(folder: string, file: string): boolean {
  return path.relative(folder, file).split(path.sep)[0] !== '..';
}
