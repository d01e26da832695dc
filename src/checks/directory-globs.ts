/** A directory source's `include` and `exclude`. Argo CD says nothing of a glob that matches no file. */
import { Fault, Problems } from './check';
import { PlacedSource } from '../model/application';
import { warning } from '../model/finding';
import { isGlob } from '../model/glob';
import { PlacedSpec } from '../model/specs';
import { quote } from '../util/errors';

export function* checkDirectoryGlobs({ source: { directory }, at }: PlacedSource, { isKnown }: PlacedSpec): Problems {
  if (!directory) return;
  for (const field of ['include', 'exclude'] as const) {
    const glob = directory[field];
    if (!glob || !isKnown(glob)) continue;
    const fault = faultIn(glob) ?? (field === 'include' && !directory.recurse ? faultInFlatFolder(glob) : undefined);
    if (fault) yield warning([...at, 'directory', field], `${field} is ${quote(glob)}, ${fault.cause}`, fault.fix);
  }
}

function faultIn(glob: string): Fault {
  if (!isGlob(glob)) return { cause: 'which is no glob and matches nothing', fix: 'close each "{" and "["' };
  const unescaped = glob.replace(/\\[^]/g, '_');
  if (unescaped.includes(',') && !/[{[]/.test(unescaped)) {
    const inBraces = `{${glob.replace(/\s*,\s*/g, ',')}}`;
    return { cause: 'which is one name with a comma in it, and no list', fix: `write ${quote(inBraces)}` };
  }
  if (/[{,]\s|\s[,}]/.test(unescaped)) return { cause: 'where the spaces are part of the names', fix: 'remove them' };
  if (/^\{?\.?\/|,\.\//.test(unescaped)) {
    return { cause: 'but no path that it is held against starts with "/" or "./"', fix: 'remove that' };
  }
  return undefined;
}

function faultInFlatFolder(glob: string): Fault {
  const needsSubfolder = glob.replace(/\{.*\}|\[.*\]/, '').includes('/');
  return needsSubfolder ? { cause: 'but Argo CD looks into no subfolder', fix: 'set recurse' } : undefined;
}
