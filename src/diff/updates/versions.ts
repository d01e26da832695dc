/** The images and charts whose versions change. */
import { Edit } from './edits';
import { argoKindOf } from '../../model/manifest';
import { getPath, JsonMap, KeyPath } from '../../util/json';

export interface VersionChange {
  readonly of: 'image' | 'chart';
  readonly name: string;
  readonly before: string;
  readonly after: string;
}

/** @param object As it is in the working tree. */
export function versionChangesIn(edits: readonly Edit[], object: JsonMap): VersionChange[] {
  return edits.flatMap(({ at, before, after }) => {
    if (typeof before !== 'string' || typeof after !== 'string') return [];
    if (argoKindOf(object) === 'Application' && at.at(-1) === 'targetRevision') {
      const source = at
        .slice(0, -1)
        .map((step) => (typeof step === 'object' ? indexOfSource(object, step.name) : step));
      const name = chartAt(object, source);
      return name ? [{ of: 'chart', name, before, after }] : [];
    }
    if (argoKindOf(object)) return [];
    if (at.at(-1) === 'image') return [changeOf('image', /^(.+?)(?:@|:(?=[^/]*$))(.*)$/, before, after)];
    return at.at(-1) === 'helm.sh/chart' ? [changeOf('chart', /^(.+?)-(v?\d+\.\d.*)$/, before, after)] : [];
  });
}

/** @param parts Finds the name and the version. Under another name, the whole texts are the versions. */
function changeOf(of: VersionChange['of'], parts: RegExp, before: string, after: string): VersionChange {
  const [, oldName, oldVersion] = parts.exec(before) ?? [];
  const [, newName, newVersion] = parts.exec(after) ?? [];
  if (oldName === undefined || oldName !== newName) return { of, name: '', before, after };
  return { of, name: newName, before: oldVersion, after: newVersion };
}

function indexOfSource(application: JsonMap, name: string): number {
  const sources = getPath(application, ['spec', 'sources']);
  return Array.isArray(sources) ? sources.findIndex((source) => getPath(source, ['name']) === name) : -1;
}

function chartAt(application: JsonMap, source: KeyPath): string | undefined {
  const chart = getPath(application, [...source, 'chart']);
  if (chart) return String(chart);
  const address = String(getPath(application, [...source, 'repoURL']));
  return address.startsWith('oci://') ? address.split('/').at(-1) : undefined;
}
