import * as fs from 'fs';
import * as os from 'os';
import * as path from 'path';
import { Fetched } from './fetched';
import { gitRevisionProblem } from './revision';
import { Workspace } from './workspace';

/** The user's hooks are for their own repositories, and their line ends are not those that Argo CD sees. */
const SETTINGS = ['-c', `core.hooksPath=${os.devNull}`, '-c', 'core.autocrlf=false'];

/** Checks one revision of a repository out into a new folder. */
export async function clone(workspace: Workspace, url: string, revision: string): Promise<Fetched> {
  const problem = gitRevisionProblem(revision);
  if (problem) throw new Error(problem);

  const root = workspace.newFolder();
  const git = (...args: string[]): Promise<string> =>
    workspace.run({ program: 'git', args: [...SETTINGS, ...args], cwd: root, env: { GIT_TERMINAL_PROMPT: '0' } });
  await git('init', '--quiet');
  await git('remote', 'add', '--', 'origin', url);

  // A server gives out a commit only by its whole hash.
  const isShortHash = /^[\da-f]{7,39}$/.test(revision);
  if (isShortHash) await git('fetch', '--quiet', '--tags', 'origin');
  else await git('fetch', '--quiet', '--depth=1', 'origin', revision);
  await git('checkout', '--quiet', isShortHash ? revision : 'FETCH_HEAD', '--');

  if (fs.existsSync(path.join(root, '.gitmodules'))) {
    await git('submodule', '--quiet', 'update', '--init', '--recursive');
  }
  const commit = await git('rev-parse', 'HEAD');
  return { root, revision: commit.trim() };
}
