/** The inputs as each side has them. */
import * as fs from 'fs';
import * as path from 'path';
import { Base } from './base';
import { Unknown } from '../../diff/report';
import { explain, Finding, isError } from '../../model/finding';
import { Input } from '../../render/tree/node';
import { unique } from '../../util/collections';
import { isFolder } from '../../util/files';
import { manifestFiles } from '../../util/yaml/objects';
import { InputFile, readInputFile } from '../inputs';
import { asTreeInput } from '../tree-options';

export interface SideInputs {
  readonly base: Input[];
  readonly head: Input[];
  readonly findings: Finding[];
  readonly unknown: Unknown[];
}

const ABSENT: InputFile = { objects: [], faults: [] };

/** A file with a fault on one side is taken as the other side has it, so that its objects do not seem to come or go. */
export async function readSideInputs(paths: readonly string[], base: Base): Promise<SideInputs> {
  const inputs: SideInputs = { base: [], head: [], findings: [], unknown: [] };
  for (const [before, after] of await readBothSides(paths, base)) {
    const [faultAtBase, faultInWorkingTree] = [before, after].map(({ faults }) => faults.find(isError));
    inputs.base.push(...(faultAtBase ? after : before).objects.map(asTreeInput));
    inputs.head.push(...(faultInWorkingTree && !faultAtBase ? before : after).objects.map(asTreeInput));
    inputs.findings.push(...after.faults);
    if (faultAtBase && !faultInWorkingTree) {
      const reason = `it cannot be read at the base, so what it has deployed is unknown: ${explain(faultAtBase)}`;
      inputs.unknown.push({ application: faultAtBase.origin.name, reason });
    }
  }
  return inputs;
}

async function readBothSides(paths: readonly string[], base: Base): Promise<[InputFile, InputFile][]> {
  const { home, roots } = base;
  const files = paths.filter((given) => given !== '-').flatMap((given) => filesAt(given, base));
  const readIn = async (root: string, file: string): Promise<InputFile> => {
    const place = path.join(root, file);
    const name = path.relative('.', path.join(home, file));
    return isThere(place) ? readInputFile(place, name) : ABSENT;
  };

  const pairs: [InputFile, InputFile][] = [];
  for (const file of unique(files)) pairs.push([await readIn(roots.base, file), await readIn(roots.head, file)]);
  if (paths.includes('-')) {
    const piped = await readInputFile('-');
    pairs.push([piped, piped]);
  }
  return pairs;
}

/** The files that either side has at a path, by their paths from the top. */
function filesAt(given: string, { home, roots }: Base): string[] {
  const fromTop = path.relative(home, given);
  const holders = [roots.base, roots.head].filter((root) => isThere(path.join(root, fromTop)));
  if (!holders.includes(roots.head) && isThere(given) && manifestFiles(given).length > 0) {
    throw new Error(
      `git ignores ${given}, so no merge changes it; commit it, or make it for both sides and use --base-dir`,
    );
  }
  if (holders.length === 0) throw new Error(`${given} is neither in the working tree nor at the base`);
  return holders
    .flatMap((root) => manifestFiles(path.join(root, fromTop)).map((file) => path.relative(root, file)))
    .sort();
}

/** A link that leads nowhere is there, and is then reported. */
function isThere(place: string): boolean {
  return isFolder(path.dirname(place)) && fs.lstatSync(place, { throwIfNoEntry: false }) !== undefined;
}
