import * as path from 'path';
import { parse } from 'yaml';
import { echoed } from './argo';
import { ECHO_CHART } from './repositories';
import { toolEnv } from './tools';
import { scratch } from '../../support/files';
import { attempt } from '../../support/programs';

/** The echo chart's `.Values` when Helm is given these values files, or Helm's error. */
export async function helmValues(
  helm: string,
  files: string[],
  flags: string[] = [],
): Promise<{ values?: any; error?: string }> {
  const folder = scratch(Object.fromEntries(files.map((text, i) => [`${i}.yaml`, text])));
  const args = [
    'template',
    ECHO_CHART,
    ...files.flatMap((_, i) => ['--values', path.join(folder, `${i}.yaml`)]),
    ...flags,
  ];
  const { status, stdout, stderr } = await attempt(helm, args, { env: toolEnv() });
  return status === 0 ? { values: echoed(parse(stdout)) } : { error: stderr };
}
