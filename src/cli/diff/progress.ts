/** Tells on standard error how far a long run has come. */

const INTERVAL_ON_TERMINAL_MS = 500;
const INTERVAL_IN_LOG_MS = 10_000;

export type OnRendering = (rendering: Promise<unknown>) => void;

export async function withProgress<T>(work: (onRendering: OnRendering) => Promise<T>): Promise<T> {
  const { stderr } = process;
  let [started, ended] = [0, 0];
  const clear = (): void => {
    if (stderr.isTTY) stderr.write('\r\x1b[K');
  };
  const show = (): void => {
    clear();
    stderr.write(`${ended} of ${started} renderings done${stderr.isTTY ? '' : '\n'}`);
  };

  const timer = setInterval(show, stderr.isTTY ? INTERVAL_ON_TERMINAL_MS : INTERVAL_IN_LOG_MS);
  try {
    return await work((rendering) => {
      started++;
      void Promise.allSettled([rendering]).then(() => ended++);
    });
  } finally {
    clearInterval(timer);
    clear();
  }
}
