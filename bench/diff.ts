import { execFileSync } from 'child_process';
import * as path from 'path';
import { Yaml } from 'cdk8s';
import { COMMAND, measure, ratio, target, typical, WORK } from './measure';
import { CHART_TEMPLATE } from './render';
import { writeFiles } from '../src/util/files';
import { applicationOf } from '../test/support/manifests';

// eslint-disable-next-line @typescript-eslint/no-require-imports
const { valuesFor } = require('./programs/values');

const URL = 'file:///absent/config.git';
const COUNT = 1000;

/** A root with 1,000 Applications on one chart, each with a file of values. One line of one file changes. */
export function diff(): void {
  const [repository, base] = [path.join(WORK, 'review'), path.join(WORK, 'review-base')];
  const files: Record<string, string> = {
    'root.yaml': Yaml.stringify(applicationOf('root', { repoURL: URL, path: 'apps' })),
    'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    'chart/values.yaml': Yaml.stringify(valuesFor(0)),
    'chart/templates/maps.yaml': CHART_TEMPLATE,
  };
  for (let i = 0; i < COUNT; i++) {
    const source = { repoURL: URL, path: 'chart', helm: { valueFiles: [`/values/${i}.yaml`] } };
    files[`apps/${i}.yaml`] = Yaml.stringify(applicationOf(`app-${i}`, source));
    files[`values/${i}.yaml`] = Yaml.stringify(valuesFor(i));
  }
  writeFiles(base, files);
  writeFiles(repository, files);

  const git = (...args: string[]): Buffer => execFileSync('git', args, { cwd: repository });
  git('init', '--initial-branch=main');
  git('remote', 'add', 'origin', URL);
  git('add', '--all');
  git('-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', 'commit', '--message=base');
  writeFiles(repository, { 'values/7.yaml': Yaml.stringify({ ...valuesFor(7), replicaCount: 99 }) });

  const loop = `for side in review-base review; do for i in {0..${COUNT - 1}}; do
    helm template app-$i $side/chart -n default -f $side/values/$i.yaml --include-crds
  done; done`;
  // The run fails unless the change is found.
  const ours = [
    'bash',
    '-c',
    '"$@"; [ $? = 3 ]',
    '-',
    ...COMMAND,
    'diff',
    'review/root.yaml',
    '--base=main',
    '--fail-on=update',
  ];
  const costs = measure('One changed line among 1,000 Applications', {
    'shell loop': ['bash', '-ec', loop],
    diff: ours,
  });
  target('wall time, against the shell loop', ratio(costs.diff, costs['shell loop'], 'wall'), 0.03);
  target('megabytes', typical(costs.diff, 'memory'), 500);
}
