/** The fields in which two forms of one object differ. */
import { isDeepStrictEqual } from 'util';
import { unique } from '../../util/collections';
import { getKey, isMap, Json, JsonMap } from '../../util/json';

/** A key, a place in a list, or the item of a list that has this name. */
export type Step = string | number | { readonly name: string };

export interface Edit {
  readonly at: readonly Step[];
  /** Absent if the field is new. */
  readonly before?: Json;
  /** Absent if the field goes. */
  readonly after?: Json;
}

export function editsBetween(before: Json | undefined, after: Json | undefined, at: readonly Step[] = []): Edit[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (isMap(before) && isMap(after)) return editsOfMaps(before, after, at);
  if (Array.isArray(before) && Array.isArray(after)) return editsOfLists(before, after, at);
  return [{ at, before, after }];
}

/** `spec.containers[web].image` */
export function pathOf(at: readonly Step[]): string {
  const parts = at.map((step) => {
    if (typeof step === 'number') return `[${step}]`;
    if (typeof step === 'object') return `[${step.name}]`;
    return /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  });
  return parts.join('').replace(/^\./, '');
}

/** The step to an item of a list. */
export function stepTo(item: Json, index: number): Step {
  return isMap(item) && typeof item.name === 'string' ? { name: item.name } : index;
}

function editsOfMaps(before: JsonMap, after: JsonMap, at: readonly Step[]): Edit[] {
  const keys = unique([...Object.keys(before), ...Object.keys(after)]).sort();
  return keys.flatMap((key) => editsBetween(getKey(before, key), getKey(after, key), [...at, key]));
}

function editsOfLists(before: Json[], after: Json[], at: readonly Step[]): Edit[] {
  const [oldItems, newItems] = [byName(before), byName(after)];
  if (oldItems && newItems && haveOneOrder(oldItems, newItems)) {
    const names = unique([...oldItems.keys(), ...newItems.keys()]);
    return names.flatMap((name) => editsBetween(oldItems.get(name), newItems.get(name), [...at, { name }]));
  }
  if (before.length !== after.length || (oldItems && newItems)) return [{ at, before, after }];
  return before.flatMap((item, index) => editsBetween(item, after[index], [...at, index]));
}

/** Absent unless each item has a name of its own. */
function byName(list: readonly Json[]): Map<string, Json> | undefined {
  const items = new Map<string, Json>();
  for (const [index, item] of list.entries()) {
    const step = stepTo(item, index);
    if (typeof step === 'object') items.set(step.name, item);
  }
  return items.size === list.length ? items : undefined;
}

/** The order counts, as it does for init containers. */
function haveOneOrder(one: ReadonlyMap<string, Json>, other: ReadonlyMap<string, Json>): boolean {
  const inOne = [...one.keys()].filter((name) => other.has(name));
  const inOther = [...other.keys()].filter((name) => one.has(name));
  return isDeepStrictEqual(inOne, inOther);
}
