/** Work that runs programs is written once, as a generator. Synth code runs it blocking, and the command runs it in parallel. */
import { execFile, spawnSync } from 'child_process';

export interface Command { readonly program: string; readonly args: readonly string[]; readonly cwd?: string; readonly env?: NodeJS.ProcessEnv }

/** Work that is done once for its key, however many ask for it. */
interface Shared { readonly key: string; readonly start: () => Steps<unknown> }

export type Steps<T> = Generator<Command | Shared, T, unknown>;

/** Runs a program, and gives its standard output. */
export function* execute(command: Command): Steps<string> {
  return (yield command) as string;
}

export function* once<T>(key: readonly unknown[], start: () => Steps<T>): Steps<T> {
  return (yield { key: JSON.stringify(key), start }) as T;
}

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

export class Runner {
  private readonly done = new Map<string, unknown>();

  constructor(private readonly timeoutSeconds: number) {}

  public run<T>(steps: Steps<T>): T {
    for (let step = steps.next(); ;) {
      if (step.done) return step.value;
      const work = step.value;
      let result: unknown;
      try {
        if ('key' in work && !this.done.has(work.key)) this.done.set(work.key, this.run(work.start()));
        result = 'key' in work ? this.done.get(work.key) : this.spawn(work);
      } catch (error) {
        step = steps.throw(error);
        continue;
      }
      step = steps.next(result);
    }
  }

  /** Use a Runner for this or for `run`, not for both. */
  public async runAsync<T>(steps: Steps<T>): Promise<T> {
    for (let step = steps.next(); ;) {
      if (step.done) return step.value;
      const work = step.value;
      if ('key' in work && !this.done.has(work.key)) this.done.set(work.key, this.runAsync(work.start()));
      const pending = 'key' in work ? this.done.get(work.key) as Promise<unknown> : this.spawnAsync(work);
      step = await pending.then((result) => steps.next(result), (error) => steps.throw(error));
    }
  }

  private spawn(command: Command): string {
    const { status, error, stdout, stderr } = spawnSync(command.program, command.args, this.options(command));
    if (status === 0 && !error) return stdout;
    throw this.failure(command, (error as NodeJS.ErrnoException | undefined)?.code, stderr);
  }

  private spawnAsync(command: Command): Promise<string> {
    return new Promise((resolve, reject) => {
      execFile(command.program, command.args, this.options(command), (error, stdout, stderr) => {
        if (error) reject(this.failure(command, error.killed && error.code === null ? 'ETIMEDOUT' : String(error.code), stderr));
        else resolve(stdout);
      }).stdin?.end();
    });
  }

  private options({ cwd, env }: Command): { cwd?: string; env: NodeJS.ProcessEnv; encoding: 'utf8'; timeout: number; killSignal: 'SIGKILL'; maxBuffer: number } {
    return { cwd, env: { ...process.env, ...env }, encoding: 'utf8', timeout: this.timeoutSeconds * 1000, killSignal: 'SIGKILL', maxBuffer: MAX_OUTPUT_BYTES };
  }

  private failure({ program }: Command, code: string | undefined, stderr: string | null): Error {
    if (code === 'ENOENT') return new Error(`${program} is not on PATH; install it`);
    if (code === 'ETIMEDOUT') return new Error(`it timed out after ${this.timeoutSeconds} s`);
    const said = (stderr ?? '').split('\n').filter((line) => line.trim() && !line.startsWith('Use --debug')).join('\n  ').replace(/^(Error|fatal): /, '');
    return new Error(withoutCredentials(said.slice(0, 4000)) || `${program} failed (${code ?? 'it said nothing'})`);
  }
}

/** Hides the user and password of every address in a text. */
export function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/|oci:\/\/)[^/\s"']*@/gi, '$1***@');
}
