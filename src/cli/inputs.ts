import { FoundObject, manifestFiles, readObjectFile } from '../helm/manifest-reader';
import { YamlError } from '../helm/yaml-converter';
import { messageOf } from '../util/errors';
import { KeyPath } from '../util/json';
import { withoutCredentials } from '../util/steps';

export interface InputObject extends FoundObject {
  readonly file: string;
}

/** Tells the user of errors, warnings and notes on standard error, and counts the errors. */
export class Log {
  public errors = 0;

  public say(level: 'error' | 'warning' | 'note', where: string, message: string): void {
    if (level === 'error') this.errors++;
    // Text from a file must not drive the terminal.
    console.error(withoutCredentials(`${where}: ${level}: ${message}`).replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, '?'));
  }
}

export function placeOf({ file, lineOf }: InputObject, at: KeyPath = []): string {
  return `${file}:${lineOf(at)}`;
}

export function isArgoKind({ object }: FoundObject, kind: string): boolean {
  return object.kind === kind && String(object.apiVersion).startsWith('argoproj.io/');
}

/** The objects of each file. A file that cannot be read is an error. */
export function* readInputs(paths: readonly string[], log: Log): Generator<InputObject[]> {
  for (const path of new Set(paths.flatMap(manifestFiles))) {
    const file = path === '-' ? '<stdin>' : path;
    let found: FoundObject[];
    try {
      found = readObjectFile(path);
    } catch (error) {
      if (error instanceof YamlError) log.say('error', `${file}:${error.line}`, error.problem);
      else log.say('error', file, messageOf(error));
      continue;
    }
    yield found.map((each) => ({ ...each, file }));
  }
}
