import * as fs from 'fs';
import * as path from 'path';
import { Program } from './program';
import { ArgoResource } from '../../core/resource';
import { Tree } from '../../core/tree';
import { DataError, messageOf } from '../../util/errors';
import { getPath, groupBy, isMap, KeyPath } from '../../util/json';
import { commit } from '../../util/output/commit';
import { ARGO_KINDS, InputObject, isArgoKind, placeOf, readInputs } from '../inputs';
import { Log } from '../log';
import { printResult } from '../output';

export interface ImportOptions {
  readonly out?: string;
  readonly force?: boolean;
  readonly keepGoing?: boolean;
}

const PLACEHOLDER = /<[A-Za-z][\w .-]*>|\$\{?[A-Z][A-Z_]+\}?/;

/** Whether everything was imported. */
export async function runImport(paths: readonly string[], { out, force, keepGoing }: ImportOptions): Promise<boolean> {
  if (out && !force && fs.existsSync(out)) throw new Error(`${out} exists; choose another file, or pass --force`);
  const log = new Log();
  const inputs: InputObject[] = [];
  for await (const objects of readInputs(paths, log)) inputs.push(...choose(objects, log));
  const program = build(inputs, log);

  if (program.size === 0 && log.errors === 0) {
    throw new Error('there is no Application, AppProject or ApplicationSet in the input');
  }
  if (log.errors > 0 && (!keepGoing || program.size === 0)) {
    console.error(
      `Nothing was written, because of ${log.errors} error(s).${program.size > 0 ? ` With --keep-going, the other ${program.size} object(s) are.` : ''}`,
    );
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
  const skipped: InputObject[] = [];
  const chosen = objects.filter((input) => {
    const owners = getPath(input.object, ['metadata', 'ownerReferences']);
    if (!ARGO_KINDS.some((kind) => isArgoKind(input, kind))) {
      skipped.push(input);
    } else if (Array.isArray(owners) && owners.some((owner) => isMap(owner) && owner.kind === 'ApplicationSet')) {
      log.say('note', placeOf(input), 'skipped an Application that an ApplicationSet generates');
    } else {
      return true;
    }
    return false;
  });
  for (const [kind, same] of groupBy(skipped, ({ object }) =>
    typeof object.kind === 'string' ? `of the kind ${object.kind}` : 'with no kind',
  )) {
    log.say('note', placeOf(same[0]), `skipped ${same.length} object(s) ${kind}`);
  }
  const comments = [...new Set(chosen.map(({ document }) => document))].reduce(
    (sum, document) => sum + document.comments().length,
    0,
  );
  if (comments > 0) log.say('note', chosen[0].file, `${comments} comment(s) are lost`);
  return chosen;
}

function build(inputs: readonly InputObject[], log: Log): Program {
  const program = new Program();
  const origins = new Map<ArgoResource, InputObject>();
  const refuse = (input: InputObject, at: KeyPath | undefined, message: string): void => {
    const placeholder = PLACEHOLDER.exec(message.match(/"[^"]*"/)?.[0] ?? '')?.[0];
    log.say(
      'error',
      placeOf(input, at),
      placeholder ? `the placeholder ${placeholder} must be filled in first: ${message}` : message,
    );
  };
  const homeless = inputs.filter(({ object }) => !getPath(object, ['metadata', 'namespace']));
  if (homeless.length > 0) {
    log.say('note', placeOf(homeless[0]), `${homeless.length} object(s) name no namespace, and get "argocd"`);
  }

  // Projects come first, so that Applications can refer to them.
  for (const input of [...inputs].sort(
    (a, b) => Number(isArgoKind(b, 'AppProject')) - Number(isArgoKind(a, 'AppProject')),
  )) {
    try {
      const resource = program.add(input.object, (level, at, message) => log.say(level, placeOf(input, at), message));
      origins.set(resource, input);
      if (resource._findings.some((finding) => finding.isError && Tree.of(resource).isOn(finding))) {
        program.remove(resource);
      }
    } catch (error) {
      refuse(input, error instanceof DataError ? error.path : undefined, messageOf(error));
    }
  }
  for (const {
    isError,
    constructs: [resource],
    message,
    at,
    check,
  } of Tree.of(program.app).findings()) {
    const input = origins.get(resource as ArgoResource)!;
    if (isError) program.remove(resource as ArgoResource);
    if (isError) refuse(input, at, check ? `${message} [${check}]` : message);
    else log.say('warning', placeOf(input, at), `${message} [${check}]`);
  }
  return program;
}
