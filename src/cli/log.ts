import { withoutCredentials } from '../util/credentials';

export type Level = 'error' | 'warning' | 'note';

/** Tells the user of errors, warnings and notes on standard error, and counts the errors. */
export class Log {
  public errors = 0;

  public say(level: Level, where: string, message: string): void {
    if (level === 'error') this.errors++;
    console.error(printable(`${where}: ${level}: ${message}`));
  }
}

/** Text from a file must neither show a secret nor drive the terminal. */
export function printable(text: string): string {
  return withoutCredentials(text).replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, '?');
}
