import * as fs from 'fs';
import * as path from 'path';

export function filesBeneath(folder: string): string[] {
  const names = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => fs.statSync(path.join(folder, name)).isFile()).sort();
}

/** The files that are not in both folders with the same bytes. */
export function differingFiles(before: string, after: string): { compared: number; differing: string[] } {
  const names = [...new Set([...filesBeneath(before), ...filesBeneath(after)])];
  const differing = names.filter((name) => !haveSameBytes(path.join(before, name), path.join(after, name)));
  return { compared: names.length, differing };
}

function haveSameBytes(one: string, other: string): boolean {
  return fs.existsSync(one) && fs.existsSync(other) && fs.readFileSync(one).equals(fs.readFileSync(other));
}
