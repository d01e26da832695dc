/** What the working tree is compared with. */
import * as fs from 'fs';
import * as path from 'path';
import { DiffOptions } from './options';
import { Unknown } from '../../diff/report';
import { Roots } from '../../diff/unread';
import { checkoutHolding, isCheckout } from '../../fetch/checkout';
import { branchNamedBy, commitOf, copyCommit, isAheadOfCheckout } from '../../fetch/commit';
import { Fetched } from '../../fetch/fetched';
import { FolderState, workingTreeIn } from '../../fetch/review';
import { copyWorkingTree } from '../../fetch/working-tree';
import { Workspace } from '../../fetch/workspace';
import { quote } from '../../util/errors';
import { isInside } from '../../util/files';
import { Log } from '../log';

const BASE_IS_AHEAD =
  'it has commits that the working tree lacks, which this report shows as undone though a merge keeps them; ' +
  'merge it in first';

export interface Base {
  /** The user's folder that holds the inputs. */
  readonly home: string;
  /** The folders in which each side has what `home` has. */
  readonly roots: Roots;
  readonly state: FolderState;
  /** The branch that `--base` names. */
  readonly branch?: string;
  readonly unknown: readonly Unknown[];
}

/** @param paths The inputs, with `.` for standard input. */
export function baseOf(paths: readonly string[], options: DiffOptions, workspace: Workspace, log: Log): Promise<Base> {
  if (options.base !== undefined) return baseAtRef(paths, options.base, workspace, log);
  return baseInFolder(paths, options, workspace, log);
}

async function baseAtRef(paths: readonly string[], ref: string, workspace: Workspace, log: Log): Promise<Base> {
  const home = checkoutHolding(paths[0]);
  if (!home) throw new Error(`${paths[0]} is in no git repository, so --base names nothing; use --base-dir`);
  requireInside(home, paths);
  const commit = await commitOf(home, ref, workspace);
  if (!commit) {
    const fix = 'check its spelling, or fetch it first; a shallow clone needs a depth of 2 for HEAD^1';
    throw new Error(`the repository in ${home} has no commit ${quote(ref)}; ${fix}`);
  }
  const isAhead = await isAheadOfCheckout(home, commit, workspace);

  const workingTree = workingTreeIn(workspace);
  const state = stateOfBase(workspace, async (folder) => {
    const own = isCheckout(folder) ? await commitOf(folder, ref, workspace) : undefined;
    if (own) return copyCommit(folder, own, workspace);
    log.note(folder, `it has no commit ${quote(ref)}, so it is taken to be the same on both sides`);
    return workingTree.copy(folder);
  });
  const [base, head] = await Promise.all([state.copy(home), workingTree.copy(home)]);
  return {
    home,
    roots: { base: base.root, head: head.root },
    state,
    branch: await branchNamedBy(home, ref, workspace),
    unknown: isAhead ? [{ application: ref, reason: BASE_IS_AHEAD }] : [],
  };
}

async function baseInFolder(
  paths: readonly string[],
  options: DiffOptions,
  workspace: Workspace,
  log: Log,
): Promise<Base> {
  const baseDir = path.resolve(options.baseDir!);
  const repositories = Object.values(options.repo ?? {}).map((folder) => path.resolve(folder));
  const home = checkoutHolding(paths[0]) ?? repositories.find((folder) => isInside(folder, paths[0])) ?? process.cwd();
  requireInside(home, paths);

  const workingTree = workingTreeIn(workspace);
  const state = stateOfBase(workspace, async (folder) => {
    if (folder !== home) {
      log.note(folder, '--base-dir does not stand for it, so it is taken to be the same on both sides');
      return workingTree.copy(folder);
    }
    return copyWorkingTree(baseDir, workspace);
  });

  const isInWorkingTree = async (): Promise<boolean> => {
    const { root } = await workingTree.copy(home);
    return fs.existsSync(path.join(root, path.relative(home, baseDir)));
  };
  const isUnderReview = isCheckout(home) || repositories.includes(home);
  const isAmongInputs = paths.some((given) => isInside(given, baseDir));
  if (isAmongInputs || (isUnderReview && isInside(home, baseDir) && (await isInWorkingTree()))) {
    throw new Error(`${options.baseDir} would be taken for a part of the working tree; move it out of ${home}`);
  }
  return { home, roots: { base: baseDir, head: home }, state, unknown: [] };
}

function stateOfBase(workspace: Workspace, copy: (folder: string) => Promise<Fetched>): FolderState {
  const name = 'base';
  return { name, copy: (folder) => workspace.once([name, folder], () => copy(folder)) };
}

function requireInside(home: string, paths: readonly string[]): void {
  const outsider = paths.find((given) => !isInside(home, given));
  if (outsider !== undefined) {
    throw new Error(`${outsider} is outside ${home}, and all inputs must be in one repository`);
  }
}
