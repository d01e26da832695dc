/** The strings of a set that hold templates, each with the results that fill it in. */
import { SetEntry } from '../model/entry';
import { Branch, branchesOf } from '../model/generated';
import { templatesIn } from '../model/go-template';
import { KnownResult } from '../model/known-results';
import { groupBy } from '../util/collections';
import { getPath, Json, KeyPath, PlacedString } from '../util/json';
import { memoize } from '../util/memoize';

export interface TemplateText extends PlacedString {
  readonly results: readonly KnownResult[];
}

const OWN_TEMPLATE = ['spec', 'template'];
const ADDRESS_FIELDS = ['name', 'namespace', 'server', 'project', 'repoURL', 'path', 'chart', 'targetRevision'];

export const textsOf = memoize(({ manifest: { spec } }: SetEntry): TemplateText[] => {
  const branches = branchesOf(spec);
  const ofPatch = templatesIn(spec.templatePatch, ['spec', 'templatePatch']);
  const uses = (branches.length > 0 ? branches : [{ template: spec.template, results: [] }]).flatMap((branch) =>
    [...stringsOf(branch), ...ofPatch].map((string) => ({ ...string, results: branch.results })),
  );
  const byPlace = groupBy(uses, ({ at, text }) => JSON.stringify([at, text]));
  return [...byPlace.values()].map((same) => ({ ...same[0], results: same.flatMap(({ results }) => results) }));
});

function stringsOf({ template, override }: Branch): PlacedString[] {
  return templatesIn(template, []).map(({ text, at }) => {
    const isOverridden = override && getPath(override.template as unknown as Json, at);
    return { text, at: [...(isOverridden ? override.at : OWN_TEMPLATE), ...at] };
  });
}

/** Whether Argo CD itself reads this field, as a name or an address. What a tool gets may be any text. */
export function isAddress(at: KeyPath): boolean {
  const isForTool = ['helm', 'kustomize', 'plugin', 'directory', 'info', 'labels', 'annotations'].some((key) =>
    at.slice(at.indexOf('template')).includes(key),
  );
  return !isForTool && ADDRESS_FIELDS.includes(String(at.at(-1)));
}

export function shown(action: string): string {
  return `{{ ${action} }}`;
}
