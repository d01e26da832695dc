/** What the importer has to say. A whole repository gives thousands of messages, so they are summed up. */
import { Finding, isError } from '../../model/finding';
import { groupBy } from '../../util/collections';
import { Log } from '../log';

/** With the lines that count the rest, and the last line, these come to less than 40. */
const MAX_LINES = { notes: 10, warnings: 8, errors: 16 };

interface PlacedNote {
  readonly where: string;
  readonly message: string;
}

export class Messages {
  private readonly notes: PlacedNote[] = [];
  private readonly findings: Finding[] = [];

  constructor(private readonly isVerbose: boolean) {}

  public get errorCount(): number {
    return this.findings.filter(isError).length;
  }

  public note(where: string, message: string): void {
    this.notes.push({ where, message });
  }

  /** One note that stands for several, which only `--verbose` shows. */
  public sumUp(details: readonly PlacedNote[], summary: string): void {
    if (this.isVerbose || details.length < 2) this.notes.push(...details);
    else this.note(`${details[0].where} and ${details.length - 1} more`, summary);
  }

  /** The same note for several places. */
  public noteEach(places: readonly string[], message: string): void {
    const details = places.map((where) => ({ where, message }));
    this.sumUp(details, message);
  }

  public report(finding: Finding): void {
    this.findings.push(finding);
  }

  /** Errors come last, where the eye is. */
  public print(): void {
    const log = new Log();
    const warnings = this.findings.filter((finding) => !isError(finding));
    const errors = this.findings.filter(isError);
    const kindOf = ({ rule, cause }: Finding): string => rule ?? cause;

    this.printSome(
      this.notes,
      'notes',
      ({ message }) => message,
      ({ where, message }) => log.note(where, message),
    );
    this.printSome(warnings, 'warnings', kindOf, (finding) => log.report(finding));
    this.printSome(errors, 'errors', kindOf, (finding) => log.report(finding));
  }

  /** If there are too many, the first of each kind is shown. */
  private printSome<T>(
    all: readonly T[],
    level: keyof typeof MAX_LINES,
    kindOf: (item: T) => string,
    print: (item: T) => void,
  ): void {
    const isShort = this.isVerbose || all.length <= MAX_LINES[level];
    const firsts = [...groupBy(all, kindOf).values()].map(([first]) => first);
    const shown = isShort ? all : firsts.slice(0, MAX_LINES[level]);
    shown.forEach(print);
    if (!isShort) console.error(`${all.length - shown.length} more ${level} are not shown; --verbose lists them all.`);
  }
}
