import * as fs from 'fs';
import * as path from 'path';

const NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** The name of a folder's kustomization, if it has one. */
export function kustomizationIn(folder: string): string | undefined {
  return NAMES.find((name) => fs.existsSync(path.join(folder, name)));
}
