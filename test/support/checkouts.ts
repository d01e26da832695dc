import * as fs from 'fs';
import * as path from 'path';
import { Files, scratch, writeFiles } from './files';
import { run } from './programs';

/** An address that nothing can be fetched from. */
export const ORIGIN = 'file:///absent/config.git';

export function git(cwd: string, ...args: string[]) {
  const settings = ['user.name=test', 'user.email=test@example.invalid', 'protocol.file.allow=always'];
  return run('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], { cwd });
}

/** A checkout of ORIGIN with these files committed. */
export async function checkoutWith(files: Files, origin = ORIGIN) {
  const folder = scratch();
  await git(folder, 'init', '--initial-branch=main');
  await git(folder, 'remote', 'add', 'origin', origin);
  await commit(folder, files);
  return folder;
}

export async function commit(folder: string, files: Files = {}) {
  writeFiles(folder, files);
  await git(folder, 'add', '--all');
  await git(folder, 'commit', '--allow-empty', '--message=change');
}

export function remove(folder: string, name: string) {
  fs.rmSync(path.join(folder, name), { recursive: true });
}
