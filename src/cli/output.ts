import * as fs from 'fs';
import { promisify } from 'util';
import { writeValues } from '../helm/values-writer';
import { messageOf } from '../util/errors';
import { JsonMap } from '../util/json';

/** Objects as YAML, each under a comment that says whose it is. */
export function asDocuments(objects: readonly object[], comment: string): string {
  return objects.map((object) => `---\n# ${comment}\n${writeValues(object as JsonMap)}`).join('');
}

/** Writes a command's result to standard output. A reader that stops early, as `head` does, is no fault. */
export async function printResult(text: string): Promise<void> {
  try {
    // On a disk that is nearly full, Node's stream writes a part and says nothing.
    if (fs.fstatSync(process.stdout.fd).isFile()) fs.writeFileSync(process.stdout.fd, text);
    else await promisify<string, void>(process.stdout.write).call(process.stdout, text);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EPIPE') return;
    throw new Error(`cannot write to standard output: ${messageOf(error)}`);
  }
}
