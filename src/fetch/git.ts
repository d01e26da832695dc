import * as fs from 'fs';
import * as os from 'os';
import * as path from 'path';
import { Fetched } from './fetched';
import { isVersion, isVersionRange, newestInRange, optionProblem } from './revision';
import { Workspace } from './workspace';

/** The user's hooks are for their own repositories, and their line ends are not those that Argo CD sees. */
const SETTINGS = ['-c', `core.hooksPath=${os.devNull}`, '-c', 'core.autocrlf=false'];

/** Checks one revision of a repository out into a new folder. */
export async function clone(
  workspace: Workspace,
  url: string,
  given: string,
  tagPrefix: string = '',
): Promise<Fetched> {
  const problem = optionProblem(given);
  if (problem) throw new Error(problem);

  const root = workspace.newFolder();
  const git = (...args: string[]): Promise<string> =>
    workspace.run({ program: 'git', args: [...SETTINGS, ...args], cwd: root, env: { GIT_TERMINAL_PROMPT: '0' } });
  await git('init', '--quiet');
  await git('remote', 'add', '--', 'origin', url);
  const revision = await resolveTag(given, tagPrefix, () => git('ls-remote', '--tags', '--refs', 'origin'));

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

/** The tag that a range or a prefix leads to. A range that no tag is in may still name a branch. */
async function resolveTag(revision: string, prefix: string, listTags: () => Promise<string>): Promise<string> {
  if (prefix && isVersion(revision)) return `refs/tags/${prefix}${revision}`;
  if (!isVersionRange(revision)) return revision;

  const tags = [...(await listTags()).matchAll(/\trefs\/tags\/(.*)/g)].map(([, tag]) => tag);
  const versions = tags.filter((tag) => tag.startsWith(prefix)).map((tag) => tag.slice(prefix.length));
  const newest = newestInRange(revision, versions);
  if (newest !== undefined) return `refs/tags/${prefix}${newest}`;
  if (/^[\w.-]+$/.test(revision)) return revision;
  throw new Error(`none of its ${versions.length} tags is in that range`);
}
