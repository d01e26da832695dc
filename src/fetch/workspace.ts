import * as fs from 'fs';
import * as os from 'os';
import * as path from 'path';
import { Command, Programs } from './programs';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The temporary files and the running programs of one piece of work. */
export class Workspace {
  private readonly root = fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-argocd-'));
  private readonly programs: Programs;
  private readonly results = new Map<string, Promise<unknown>>();
  private interruption?: Promise<never>;

  /**
   * Nothing of the workspace is left afterwards, even if a signal ends the process.
   *
   * @param timeoutSeconds How long one run of a program may take.
   */
  public static async use<T>(timeoutSeconds: number, work: (workspace: Workspace) => Promise<T>): Promise<T> {
    const workspace = new Workspace(timeoutSeconds);
    const stopListening = (): void => SIGNALS.forEach((signal) => process.off(signal, interrupt));
    const interrupt = (signal: NodeJS.Signals): void => {
      workspace.interruption ??= workspace.dispose().then(() => {
        stopListening();
        process.kill(process.pid, signal);
        return process.exit(128 + os.constants.signals[signal]);
      });
    };
    SIGNALS.forEach((signal) => process.on(signal, interrupt));
    try {
      return await work(workspace);
    } finally {
      await workspace.dispose();
      await workspace.interruption;
      stopListening();
    }
  }

  private constructor(public readonly timeoutSeconds: number) {
    this.programs = new Programs(timeoutSeconds);
  }

  /** A new folder that only this user can read. */
  public newFolder(): string {
    return fs.mkdtempSync(path.join(this.root, 't'));
  }

  /** The program's standard output. */
  public async run(command: Command): Promise<string> {
    // What the program itself leaves in the temporary folder then goes with ours.
    const env = { TMPDIR: this.root, ...command.env };
    try {
      return await this.programs.run({ ...command, env });
    } finally {
      // Work that was interrupted must not go on, to report a failure or to write half of a result.
      await this.interruption;
    }
  }

  /** Does the work once for its key, however many ask for it. */
  public once<T>(key: readonly unknown[], work: () => Promise<T>): Promise<T> {
    const text = JSON.stringify(key);
    if (!this.results.has(text)) this.results.set(text, work());
    return this.results.get(text) as Promise<T>;
  }

  private async dispose(): Promise<void> {
    await this.programs.stop();
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
