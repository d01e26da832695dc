import * as fs from 'fs';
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
