import { Finding, isError, whereIs } from '../model/finding';
import { foldRepeats } from '../model/folding';
import { withoutCredentials } from '../util/credentials';

/** Tells the user of findings and notes on standard error, and counts them. */
export class Log {
  public errors = 0;
  public warnings = 0;

  public report(finding: Finding): void {
    this.reportAll([finding]);
  }

  /** A warning that comes more than once is printed once. */
  public reportAll(findings: readonly Finding[]): void {
    const errorCount = findings.filter(isError).length;
    this.errors += errorCount;
    this.warnings += findings.length - errorCount;
    for (const { first, message } of foldRepeats(findings)) this.print(whereIs(first), first.level, message);
  }

  /** For what is no fault. */
  public note(where: string, message: string): void {
    this.print(where, 'note', message);
  }

  public unknown(where: string, message: string): void {
    this.print(where, 'unknown', message);
  }

  private print(where: string, label: string, message: string): void {
    console.error(printable(`${where}: ${label}: ${message}`));
  }
}

/** Text from a file must neither show a secret nor drive the terminal. */
export function printable(text: string): string {
  return withoutCredentials(text).replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, '?');
}
