import * as fs from 'fs';
import * as path from 'path';
import { quote, UnknownError } from '../util/errors';
import { isInside } from '../util/files';

/** A repository's checkout, or an unpacked chart. */
export interface Fetched {
  readonly root: string;
  /** The commit, the chart's version, or the artifact's digest. Empty for a folder that has no commit. */
  readonly revision: string;
  /** The user's folder, if this is a copy of one. */
  readonly copyOf?: string;
  /** Paths that git has and the user's folder lacks, as those of a submodule that is not checked out. */
  readonly absent?: readonly string[];
}

/** A path in a fetched source. A symbolic link cannot lead out of it. */
export function placeIn({ root }: Fetched, relative: string): string {
  const file = path.join(root, relative);
  const isLinkedOut = fs.existsSync(file) && !isInside(fs.realpathSync(root), fs.realpathSync(file));
  if (!isInside(root, file) || isLinkedOut) {
    throw new Error(`${quote(relative)} leads outside its repository, which Argo CD refuses`);
  }
  return file;
}

/** A folder that lacks some of its files would seem to deploy less than it does. */
export function requireWhole({ absent = [], copyOf }: Fetched, folder: string): void {
  const lacking = absent.find((each) => isInside(folder, each) || isInside(each, folder));
  if (lacking === undefined) return;
  const fix = 'for a submodule, run "git submodule update --init --recursive" there; else widen its sparse checkout';
  throw new UnknownError(`${quote(lacking)} is not checked out in ${copyOf}`, fix);
}
