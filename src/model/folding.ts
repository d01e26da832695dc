/** One warning that is the same in many places is said once. */
import { explain, Finding, isError, whereIs } from './finding';
import { groupBy, unique } from '../util/collections';

const MAX_PLACES = 3;

export interface Folded {
  readonly first: Finding;
  /** What users read after the first one's place. */
  readonly message: string;
}

/** In the order of the findings. Each error stays by itself, since each must be corrected. */
export function foldRepeats(findings: readonly Finding[]): Folded[] {
  const groups = groupBy(findings, (finding) => (isError(finding) ? finding : explain(finding)));
  return [...groups.values()].map((repeats) => {
    const [first] = repeats;
    const [, ...otherPlaces] = unique(repeats.map(whereIs));
    return { first, message: explain(first) + alsoAt(otherPlaces) };
  });
}

function alsoAt(places: readonly string[]): string {
  if (places.length === 0) return '';
  const more = places.length > MAX_PLACES ? ` and ${places.length - MAX_PLACES} more` : '';
  return ` (also at ${places.slice(0, MAX_PLACES).join(', ')}${more})`;
}
