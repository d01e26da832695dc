/** The parameters that a set's list generators make plain. */
import { GeneratorKind, GeneratorSettings, GeneratorSpec } from './fields/generator-kinds';
import { ArgoLabelSelector } from './fields/generators';
import { bodyOf, partsOf } from './go-template';
import { isMet, requirementsOf } from './selector';
import { kindsOf } from './set';
import { JsonMap } from '../util/json';

/** Some of the parameters of one result. A generator may add others. */
export type Row = Readonly<Record<string, string>>;

const NOTHING_KNOWN: Row[] = [{}];
const CLUSTER_PARAMETERS = ['name', 'nameNormalized', 'server', 'project', 'metadata', 'values'];

/** Every result of the generator has the parameters of one of these rows. */
export function knownRowsOf(generator: GeneratorSpec): Row[] {
  return kindsOf(generator).flatMap((kind) => {
    const rows = rowsOfKind(kind, generator[kind]!);
    return rows.filter((row) => maySelect(generator.selector ?? {}, row));
  });
}

/** The template, with each action that only names one of the row's parameters filled in. */
export function fillIn(template: string, row: Row): string {
  const parts = partsOf(template).map((part) => {
    const key = part.isAction ? bodyOf(part).replace(/^\./, '') : undefined;
    return key !== undefined && Object.hasOwn(row, key) ? row[key] : part.text;
  });
  return parts.join('');
}

function rowsOfKind(kind: GeneratorKind, { elements = [], elementsYaml, generators = [] }: GeneratorSettings): Row[] {
  if (kind === 'list' && !elementsYaml) return elements.map(textsOf);
  if (kind !== 'matrix' || generators.length !== 2) return NOTHING_KNOWN;

  // The first generator's parameters win, so the second's are known only if the first's names are.
  const [first, second] = generators;
  const isClusters = first.clusters !== undefined;
  if (!isClusters && (!first.list || first.list.elementsYaml)) return knownRowsOf(first);
  const secondRows = knownRowsOf(second).map((row) => (isClusters ? without(row, CLUSTER_PARAMETERS) : row));
  return knownRowsOf(first).flatMap((row) => secondRows.map((other) => ({ ...other, ...row })));
}

function textsOf(element: JsonMap): Row {
  return Object.fromEntries(Object.entries(element).filter(([, value]) => typeof value === 'string')) as Row;
}

function without(row: Row, keys: readonly string[]): Row {
  return Object.fromEntries(Object.entries(row).filter(([key]) => !keys.includes(key)));
}

/** False only if the row's own parameters rule it out. */
function maySelect(selector: ArgoLabelSelector, row: Row): boolean {
  const decided = requirementsOf(selector).filter(({ key }) => Object.hasOwn(row, key) && !row[key].includes('{{'));
  return decided.every((requirement) => isMet(requirement, row[requirement.key]));
}
