/** How a directory source finds some Charts in the output of `cdk8s synth`. */
import { DirectorySpec } from './fields/directory';
import { SourceSpec } from './fields/source';
import { escapeGlob } from './glob';
import { unique } from '../util/collections';

const NUMBER_PREFIX = '[0-9][0-9][0-9][0-9]-';

/**
 * Number prefixes come and go with any dependency in the app, so both forms are matched.
 * `*name` would also match `admin-name`.
 */
export function directoryFor(labels: readonly string[], extension: string, isFolderPerChart: boolean): DirectorySpec {
  const ending = (isFolderPerChart ? '/*' : '') + escapeGlob(extension);
  const globs = unique(labels)
    .sort()
    .flatMap((label) => [label + ending, NUMBER_PREFIX + label + ending]);
  return { recurse: isFolderPerChart, include: `{${globs.join(',')}}` };
}

/** The source's glob of files, if it is one that `directoryFor` has made. */
export function synthOutputGlobOf({ directory }: SourceSpec): string | undefined {
  return directory?.include?.includes(NUMBER_PREFIX) ? directory.include : undefined;
}

export function withoutNumberPrefix(name: string): string {
  return name.replace(/^\d{4}-/, '');
}
