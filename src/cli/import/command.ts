import * as fs from 'fs';
import * as path from 'path';
import { SHAPES } from './meaning';
import { Program } from './program';
import { API_VERSION } from '../../core/manifest';
import { ArgoResource } from '../../core/resource';
import { Tree } from '../../core/tree';
import { DataError, messageOf } from '../../util/errors';
import { getPath, groupBy, isMap, KeyPath } from '../../util/json';
import { nearest } from '../../util/suggest';
import { InputObject, isArgoKind, Log, placeOf, readInputs } from '../inputs';

export interface ImportOptions { readonly out?: string; readonly force?: boolean; readonly keepGoing?: boolean }

const PLACEHOLDER = /<[A-Za-z][\w .-]*>|\$\{?[A-Z][A-Z_]+\}?/;

/** Whether everything was imported. */
export function runImport(paths: readonly string[], { out, force, keepGoing }: ImportOptions): boolean {
  if (out && !force && fs.existsSync(out)) throw new Error(`${out} exists; choose another file, or pass --force`);
  const log = new Log();
  const inputs = [...readInputs(paths, log)].flatMap((objects) => choose(objects, log));
  const program = build(inputs, log);

  if (program.size === 0 && log.errors === 0) throw new Error('there is no Application, AppProject or ApplicationSet in the input');
  if (log.errors > 0 && (!keepGoing || program.size === 0)) {
    console.error(`Nothing was written, because of ${log.errors} error(s).${program.size > 0 ? ` With --keep-going, the other ${program.size} object(s) are.` : ''}`);
    return false;
  }
  if (out) fs.mkdirSync(path.dirname(out), { recursive: true });
  if (out) fs.writeFileSync(out, program.print(), { flag: force ? 'w' : 'wx' });
  else process.stdout.write(program.print());
  return log.errors === 0;
}

/** The objects of one file that are ours to import. */
function choose(objects: readonly InputObject[], log: Log): InputObject[] {
  const skipped: InputObject[] = [];
  const chosen = objects.filter((input) => {
    const { kind, apiVersion, metadata } = input.object;
    const owners = getPath(metadata, ['ownerReferences']);
    if (!Object.keys(SHAPES).some((each) => isArgoKind(input, each))) {
      const meant = apiVersion === API_VERSION && nearest(String(kind), Object.keys(SHAPES), 2);
      if (apiVersion === undefined && Object.keys(SHAPES).includes(String(kind))) log.say('error', placeOf(input), 'it has no apiVersion; write "apiVersion: argoproj.io/v1alpha1"');
      else if (meant) log.say('error', placeOf(input, ['kind']), `Argo CD has no such kind; did you mean ${meant}?`);
      else skipped.push(input);
    } else if (apiVersion !== API_VERSION) {
      log.say('error', placeOf(input, ['apiVersion']), 'Argo CD has only the apiVersion argoproj.io/v1alpha1; correct it');
    } else if (Array.isArray(owners) && owners.some((owner) => isMap(owner) && owner.kind === 'ApplicationSet')) {
      log.say('note', placeOf(input), 'skipped an Application that an ApplicationSet generates');
    } else {
      return true;
    }
    return false;
  });
  for (const [kind, same] of groupBy(skipped, ({ object }) => (typeof object.kind === 'string' ? `of the kind ${object.kind}` : 'with no kind'))) {
    log.say('note', placeOf(same[0]), `skipped ${same.length} object(s) ${kind}`);
  }
  const comments = [...new Set(chosen.map(({ document }) => document))].reduce((sum, document) => sum + document.commentCount(), 0);
  if (comments > 0) log.say('note', chosen[0].file, `${comments} comment(s) are lost`);
  return chosen;
}

function build(inputs: readonly InputObject[], log: Log): Program {
  const program = new Program();
  const origins = new Map<ArgoResource, InputObject>();
  const refuse = (input: InputObject, at: KeyPath | undefined, message: string): void => {
    const placeholder = PLACEHOLDER.exec(message.match(/"[^"]*"/)?.[0] ?? '')?.[0];
    log.say('error', placeOf(input, at), placeholder ? `the placeholder ${placeholder} must be filled in first: ${message}` : message);
  };
  const homeless = inputs.filter(({ object }) => !getPath(object, ['metadata', 'namespace']));
  if (homeless.length > 0) log.say('note', placeOf(homeless[0]), `${homeless.length} object(s) name no namespace, and get "argocd"`);

  // Projects come first, so that Applications can refer to them.
  for (const input of [...inputs].sort((a, b) => Number(isArgoKind(b, 'AppProject')) - Number(isArgoKind(a, 'AppProject')))) {
    try {
      const resource = program.add(input.object, (level, at, message) => log.say(level, placeOf(input, at), message));
      origins.set(resource, input);
      if (resource._findings.some((finding) => finding.isError && Tree.of(resource).isOn(finding))) program.remove(resource);
    } catch (error) {
      refuse(input, error instanceof DataError ? error.path : undefined, messageOf(error));
    }
  }
  for (const { isError, constructs: [resource], message, at, check } of Tree.of(program.app).findings()) {
    const input = origins.get(resource as ArgoResource)!;
    if (isError) program.remove(resource as ArgoResource);
    if (isError) refuse(input, at, check ? `${message} [${check}]` : message);
    else log.say('warning', placeOf(input, at), `${message} [${check}]`);
  }
  return program;
}
