import * as fs from 'fs';
import * as path from 'path';
import { Importer } from './importer';
import { Program } from './program';
import { argoKindOf } from '../../model/manifest';
import { groupBy, unique } from '../../util/collections';
import { getPath, isMap } from '../../util/json';
import { commit } from '../../util/output/commit';
import { InputObject, lineIn, readInputs } from '../inputs';
import { Log } from '../log';
import { printResult } from '../output';

export interface ImportOptions {
  readonly out?: string;
  readonly force?: boolean;
  readonly keepGoing?: boolean;
}

/** Whether everything was imported. */
export async function runImport(paths: readonly string[], { out, force, keepGoing }: ImportOptions): Promise<boolean> {
  if (out && !force && fs.existsSync(out)) throw new Error(`${out} exists; choose another file, or pass --force`);
  const log = new Log();
  const chosen: InputObject[][] = [];
  for await (const objects of readInputs(paths, log)) chosen.push(choose(objects, log));
  const program = programOf(chosen.flat(), log);

  if (program.size === 0 && log.errors === 0) {
    throw new Error('there is no Application, AppProject or ApplicationSet in the input');
  }
  if (log.errors > 0 && (!keepGoing || program.size === 0)) {
    const hint = program.size > 0 ? ` With --keep-going, the other ${program.size} object(s) are.` : '';
    console.error(`Nothing was written, because of ${log.errors} error(s).${hint}`);
    return false;
  }
  if (out) writeProgram(out, program.print());
  else await printResult(program.print());
  return log.errors === 0;
}

function writeProgram(out: string, code: string): void {
  // A link is written through, and a device such as /dev/stdout cannot be replaced.
  const isReplaceable = fs.lstatSync(out, { throwIfNoEntry: false })?.isFile() ?? true;
  if (isReplaceable) commit(path.dirname(out), { files: { [path.basename(out)]: code } });
  else fs.writeFileSync(out, code);
}

/** The objects of one file that are ours to import. */
function choose(objects: readonly InputObject[], log: Log): InputObject[] {
  const ofArgo = objects.filter(({ object }) => argoKindOf(object));
  for (const generated of ofArgo.filter(isGenerated)) {
    log.note(lineIn(generated), 'skipped an Application that an ApplicationSet generates');
  }

  const others = objects.filter(({ object }) => !argoKindOf(object));
  for (const [kind, same] of groupBy(others, ({ object }) => object.kind)) {
    const which = typeof kind === 'string' ? `of the kind ${kind}` : 'with no kind';
    log.note(lineIn(same[0]), `skipped ${same.length} object(s) ${which}`);
  }

  const chosen = ofArgo.filter((input) => !isGenerated(input));
  const comments = unique(chosen.map(({ document }) => document)).flatMap((document) => document.comments());
  if (comments.length > 0) log.note(chosen[0].file, `${comments.length} comment(s) are lost`);
  return chosen;
}

function isGenerated({ object }: InputObject): boolean {
  const owners = getPath(object, ['metadata', 'ownerReferences']);
  return Array.isArray(owners) && owners.some((owner) => isMap(owner) && owner.kind === 'ApplicationSet');
}

function programOf(inputs: readonly InputObject[], log: Log): Program {
  const homeless = inputs.filter(({ object }) => !getPath(object, ['metadata', 'namespace']));
  if (homeless.length > 0) {
    log.note(lineIn(homeless[0]), `${homeless.length} object(s) name no namespace, and get "argocd"`);
  }

  // Projects come first, so that Applications can refer to them.
  const projects = inputs.filter(({ object }) => object.kind === 'AppProject');
  const others = inputs.filter(({ object }) => object.kind !== 'AppProject');
  const importer = new Importer(log);
  for (const input of [...projects, ...others]) importer.add(input);
  return importer.finish();
}
