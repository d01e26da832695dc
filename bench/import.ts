import * as path from 'path';
import { Yaml } from 'cdk8s';
import { COMMAND, measure, target, typical, WORK } from './measure';
import { writeFiles } from '../src/util/files';

// eslint-disable-next-line @typescript-eslint/no-require-imports
const { specFor } = require('./programs/values');

export function importer(): void {
  const files = Array.from({ length: 1000 }, (_, i) => {
    const spec = specFor(i);
    spec.source.helm = { values: Yaml.stringify(spec.source.helm.valuesObject) };
    return [`app-${i}.yaml`, Yaml.stringify({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: `app-${i}`, namespace: 'argocd' }, spec })];
  });
  writeFiles(path.join(WORK, 'manifests'), Object.fromEntries(files));
  const { import: cost } = measure('1000 manifests, each with 2 KB of values text', { import: [...COMMAND, 'import', 'manifests'] });
  target('CPU seconds', typical(cost, 'cpu'), 5);
  target('megabytes', typical(cost, 'memory'), 400);
}
