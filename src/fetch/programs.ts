import { ChildProcess, spawn } from 'child_process';
import { once } from 'events';
import * as path from 'path';
import { GIT_REPOSITORY_VARIABLES } from './git-variables';
import { endWithHelpers, IN_OWN_GROUP } from './process-tree';
import { withoutCredentials } from '../util/credentials';
import { bytes } from '../util/errors';

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** For its standard input. */
  readonly input?: string;
}

/** A run of Helm or Kustomize is short, and spends a third of it collecting garbage unless it is told to wait. */
export const FEWER_COLLECTIONS = { GOGC: process.env.GOGC ?? 'off', GOMEMLIMIT: process.env.GOMEMLIMIT ?? '256MiB' };

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const MAX_MESSAGE_LENGTH = 4000;

/** What a program said when it failed. */
export class Complaint extends Error {
  public readonly program: string;

  constructor(command: Command, stderr: string) {
    super(complaintOf(command, stderr));
    this.program = path.basename(command.program);
  }
}

/** Runs other programs, and leaves none of them running. */
export class Programs {
  private readonly running = new Set<ChildProcess>();
  private isStopped = false;

  constructor(private readonly timeoutSeconds: number) {}

  /** The program's standard output. If it fails, the error is what it said. */
  public async run(command: Command): Promise<string> {
    if (this.isStopped) throw new Error('it was stopped');
    const child = start(command);
    let reasonForEnding: string | undefined;
    const end = (reason: string): void => {
      reasonForEnding ??= reason;
      void endWithHelpers(child);
    };
    const collect = (stream: NodeJS.ReadableStream): Buffer[] => {
      const chunks: Buffer[] = [];
      let size = 0;
      stream.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= MAX_OUTPUT_BYTES) chunks.push(chunk);
        else if (!reasonForEnding) end(`it printed more than ${bytes(MAX_OUTPUT_BYTES)}`);
      });
      return chunks;
    };
    const stdout = collect(child.stdout!);
    const stderr = collect(child.stderr!);
    const timer = setTimeout(() => end(`it timed out after ${this.timeoutSeconds} s`), this.timeoutSeconds * 1000);

    this.running.add(child);
    try {
      await once(child, 'close');
    } catch (error) {
      throw new Error(whyNotStarted(command.program, error as NodeJS.ErrnoException));
    } finally {
      clearTimeout(timer);
      this.running.delete(child);
    }
    if (reasonForEnding) throw new Error(reasonForEnding);
    if (child.exitCode !== 0) throw new Complaint(command, Buffer.concat(stderr).toString());
    return Buffer.concat(stdout).toString();
  }

  /** Ends what is running, and starts nothing more. */
  public async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all([...this.running].map(endWithHelpers));
  }
}

function start({ program, args, cwd, env: extra, input }: Command): ChildProcess {
  const inherited = { ...process.env };
  // A plugin of Helm may run git too.
  for (const name of GIT_REPOSITORY_VARIABLES) delete inherited[name];
  const env = { ...inherited, ...extra };
  // A relative path starts at our working directory, and not at the program's.
  const file = isPath(program) ? path.resolve(program) : program;
  const stdin = input === undefined ? 'ignore' : 'pipe';
  const child = spawn(file, args, { cwd, env, detached: IN_OWN_GROUP, stdio: [stdin, 'pipe', 'pipe'] });
  // If it ends without reading, its exit code says why.
  child.stdin?.on('error', () => {}).end(input);
  return child;
}

function isPath(program: string): boolean {
  return path.basename(program) !== program;
}

function whyNotStarted(program: string, { code }: NodeJS.ErrnoException): string {
  if (code !== 'ENOENT') return `${program} cannot be run (${code})`;
  return isPath(program) ? `${path.resolve(program)} does not exist` : `${program} is not on PATH; install it`;
}

function complaintOf({ program, args }: Command, stderr: string): string {
  const lines = stderr.split('\n').filter((line) => line.trim() && !line.startsWith('Use --debug'));
  const said = lines.join('\n  ').replace(/^(Error|fatal): /, '');
  return withoutCredentials(said, args).slice(0, MAX_MESSAGE_LENGTH) || `${program} failed, and said nothing`;
}
