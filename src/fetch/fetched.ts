import * as fs from 'fs';
import * as path from 'path';
import { quote } from '../util/errors';
import { isInside } from '../util/files';

/** A repository's checkout, or an unpacked chart. */
export interface Fetched {
  readonly root: string;
  /** The commit, the chart's version, or the artifact's digest. */
  readonly revision: string;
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
