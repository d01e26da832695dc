/** Ending a program together with the helpers that it has started, such as git-remote-https. */
import { ChildProcess } from 'child_process';
import * as fs from 'fs';
import pidtree from 'pidtree';

/**
 * A process group of its own is the surest way to end a program whole. But it cuts the program off from the terminal,
 * where ssh may have to ask for a passphrase.
 */
export const IN_OWN_GROUP = process.platform !== 'win32' && !hasTerminal();

export async function endWithHelpers(child: ChildProcess): Promise<void> {
  const { pid } = child;
  if (pid === undefined) return;
  if (IN_OWN_GROUP) {
    kill(-pid);
  } else if (child.exitCode === null && child.signalCode === null) {
    const helpers = await pidtree(pid).catch(() => []);
    [pid, ...helpers].forEach(kill);
  }
  // A helper that has got away could hold these open for ever.
  child.stdout?.destroy();
  child.stderr?.destroy();
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

function hasTerminal(): boolean {
  try {
    fs.closeSync(fs.openSync('/dev/tty', 'r'));
    return true;
  } catch {
    return false;
  }
}
