/** `cdk8s synth --format helm` makes the output a chart, and writes our files to its `templates`. */
import * as fs from 'fs';
import * as path from 'path';
import { App } from 'cdk8s';
import { chartsOf } from './output-files';
import { HELM_BUILT_IN } from './set/template-checks';
import { actionsOf } from './set/template-text';
import { ArgoApplication } from '../application/application';
import { parentOf } from '../application/family';
import { sourcesOf } from '../application/spec';
import { ArgoCheck } from '../core/check';
import { Report } from '../core/report';
import { ArgoResource } from '../core/resource';
import { Tree } from '../core/tree';
import { quote } from '../util/errors';
import { eachString } from '../util/json';

const CAUSE = 'the output is a Helm chart, as "cdk8s synth --format helm" makes it';

export function checkHelmFormat(tree: Tree, report: Report): void {
  const { outdir } = App.of(tree.root);
  if (path.basename(outdir) !== 'templates' || !fs.existsSync(path.join(outdir, '..', 'Chart.yaml'))) return;

  for (const application of tree.all(ArgoApplication).filter((each) => each._manifest && chartsOf(each).length > 0)) {
    const folder = sourcesOf(application._manifest!.spec)[0]?.source.path ?? '';
    if (path.posix.basename(folder) === 'templates') continue;
    const fix = `set repository.path to ${quote(path.posix.join(folder, 'templates'))}, or use the plain format`;
    report
      .on(application)
      .warn(ArgoCheck.OUTPUT_LAYOUT, `${CAUSE}, so it will find no manifest in ${quote(folder)}; ${fix}`);
  }
  // A parent reads the files as they are, with no Helm.
  for (const set of tree.all(ArgoResource).filter((each) => each._kind === 'ApplicationSet' && !parentOf(each))) {
    const action = firstParameter(set._manifest?.spec);
    if (action === undefined) continue;
    const fix = 'use the plain format, or wrap each such text in ArgoTemplate.literal';
    report
      .on(set)
      .warn(
        ArgoCheck.OUTPUT_LAYOUT,
        `${CAUSE}, and Helm would replace ${quote(`{{ ${action} }}`)} before the set sees it; ${fix}`,
      );
  }
}

/** The first action that is meant for the set. One that is a string is an escape, and Helm's own are meant for Helm. */
function firstParameter(spec: object | undefined): string | undefined {
  let found: string | undefined;
  eachString(spec, (text) => {
    const { actions } = actionsOf(text);
    if (actions.some((action) => HELM_BUILT_IN.test(action))) return;
    found ??= actions.find((action) => !/^["`]/.test(action));
  });
  return found;
}
