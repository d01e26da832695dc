/** `render --all` */
import { inFilesOfTheirOwn, writeResults } from './folder';
import { warningsUnderControls } from '../../model/finding';
import { checkForest } from '../../render/tree/checks';
import { renderForest } from '../../render/tree/forest';
import { hasChildren, isSet, whereIsNode } from '../../render/tree/node';
import { readAllInputs } from '../inputs';
import { Log } from '../log';
import { reportOutcome, summaryOf, textOf } from '../outcomes';
import { withReportingTools } from '../readings';
import { asTreeInput, controlsOf, instanceOf, RenderCommandOptions, toolOptionsOf } from '../tree-options';

/** Whether nothing failed and, with `--strict`, nothing is unknown. */
export async function renderAll(paths: readonly string[], options: RenderCommandOptions): Promise<boolean> {
  const log = new Log();
  const toolOptions = toolOptionsOf(options, paths);
  const inputs = (await readAllInputs(paths, log)).map(asTreeInput);
  if (log.errors === 0 && !inputs.some(({ object }) => hasChildren(object))) {
    throw new Error('there is no Application or ApplicationSet in the input');
  }

  const instance = instanceOf(options);
  const controls = controlsOf(options);
  const forest = await withReportingTools(toolOptions, log, (tools) =>
    renderForest(inputs, tools, { instance, settings: options.setting }),
  );

  const results = forest.trees.flat().map((node) => {
    const { name, outcome, root } = node;
    const origin = { name: whereIsNode(node), controls: [controls] };
    const objects = forest.objectsOf(node);
    const problems = warningsUnderControls(outcome.problems.map((problem) => ({ ...problem, origin })));
    const status = reportOutcome({ ...outcome, problems }, origin, log);
    const done = isSet(node) ? `generated ${objects.length} Application(s)` : `rendered ${objects.length} object(s)`;
    if (status === 'known') log.note(origin.name, done);

    const text = outcome.failure ? undefined : textOf(outcome, objects, `${node.object.kind}: ${name}`);
    const file = isSet(node) ? `ApplicationSet.${name}.yaml` : `${name}.yaml`;
    return { input: root, file, text, status, isNamed: node.manifest !== undefined };
  });
  log.reportAll(checkForest(forest, { instance, controls }));
  await writeResults(inFilesOfTheirOwn(results.filter(({ isNamed }) => isNamed)), options.out, log);

  const statuses = results.map(({ status }) => status);
  console.error(`${summaryOf(statuses, 'rendered')}; ${log.errors} error(s), ${log.warnings} warning(s)`);
  return log.errors === 0 && !(options.strict && statuses.includes('unknown'));
}
