import { readAllInputs } from './inputs';
import { Log } from './log';
import { reportOutcome, Status, summaryOf, textOf } from './outcomes';
import { printResult } from './output';
import { withReportingTools } from './readings';
import { asTreeInput, FileInput, instanceOf, toolOptionsOf, TreeCommandOptions } from './tree-options';
import { SetSpec } from '../model/fields/set';
import { argoKindOf } from '../model/manifest';
import { readNamedManifest } from '../model/reading';
import { Expander, Expansion } from '../render/sets/expander';
import { Knowledge } from '../render/tree/knowledge';
import { trackedNameOf } from '../render/tree/node';

/** Whether no set failed and, with `--strict`, none is unknown. */
export async function runExpand(paths: readonly string[], options: TreeCommandOptions): Promise<boolean> {
  const log = new Log();
  const toolOptions = toolOptionsOf(options, paths);
  const inputs = (await readAllInputs(paths, log)).map(asTreeInput);
  const sets = inputs.filter(({ object }) => argoKindOf(object) === 'ApplicationSet');
  if (sets.length + log.errors === 0) {
    throw new Error('there is no ApplicationSet in the input; for sets that an Application deploys, use render --all');
  }

  const knowledge = new Knowledge(inputs, [], { instance: instanceOf(options), settings: options.setting });
  const outcomes = await withReportingTools(toolOptions, log, ({ expander }) =>
    Promise.all(sets.map((set) => expandOne(set, knowledge, expander))),
  );

  const statuses: Status[] = [];
  const texts: string[] = [];
  for (const [index, outcome] of outcomes.entries()) {
    const name = trackedNameOf(sets[index].object, knowledge.instance);
    statuses.push(reportOutcome(outcome, { name: `${sets[index].origin.name}: ${name}` }, log));
    texts.push(textOf(outcome, outcome.applications, `ApplicationSet: ${name}`));
  }
  await printResult(texts.join(''));

  const count = outcomes.reduce((sum, { applications }) => sum + applications.length, 0);
  console.error(`${summaryOf(statuses, 'expanded')}; ${count} Application(s)`);
  return log.errors === 0 && !(options.strict && statuses.includes('unknown'));
}

async function expandOne(
  set: FileInput,
  knowledge: Knowledge,
  expander: Expander,
): Promise<Expansion & { failure?: unknown }> {
  try {
    return await expander.expand(readNamedManifest<SetSpec>(set.object), knowledge.surroundingsAt(set, ''));
  } catch (failure) {
    return { applications: [], problems: [], unknown: [], failure };
  }
}
