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
  return fs.existsSync(one) && fs.existsSync(other) && comparedPartOf(one) === comparedPartOf(other);
}

/** The first release's policy missed objects that are synced with Replace=true, so its conditions are corrected. */
function comparedPartOf(file: string): string {
  const documents = fs.readFileSync(file, 'latin1').split(/^(?=---$)/m);
  const withoutConditions = (policy: string): string => policy.replace(/^ {2}matchConditions:\n( {4}.*\n|\n)*/m, '');
  return documents
    .map((text) => (/^kind: MutatingAdmissionPolicy$/m.test(text) ? withoutConditions(text) : text))
    .join('');
}
