/** Entries of `ignoreDifferences` that can match nothing. Argo CD says nothing of them. */
import { Fault, Problems } from './check';
import { SetEntry } from '../model/entry';
import { ArgoIgnoreDifference } from '../model/fields/application';
import { warning } from '../model/finding';
import { groupOfKind, wellKnownKindLike } from '../model/kinds';
import { IsKnown, isNoTemplate, PlacedSpec } from '../model/specs';
import { quote } from '../util/errors';
import { KeyPath } from '../util/json';

/** Nothing lies beneath a key of these maps, so any further "/" is part of the key. */
const KEY_WITH_SLASH = /^(?<map>.*\/(?:metadata\/(?:annotations|labels)|matchLabels)\/)(?<key>[^/]+\/.+)$/;
const API_VERSION = /(^|\/)v\d+((alpha|beta)\d+)?$/;

export function* checkIgnoredKinds({ spec, within, isKnown }: PlacedSpec): Problems {
  if (!spec.ignoreDifferences) return;
  for (const [index, entry] of spec.ignoreDifferences.entries()) {
    const fault = isKnown(`${entry.group} ${entry.kind}`) && faultInKind(entry);
    const at = [...within, 'spec', 'ignoreDifferences', index];
    if (fault) yield warning(at, `ignoreDifferences[${index}] matches nothing, since ${fault.cause}`, fault.fix);
  }
}

export function faultInKind({ group = '', kind }: ArgoIgnoreDifference): Fault {
  const rightGroup = groupOfKind(kind);
  const setGroup = (name: string): string => (name ? `set group to ${quote(name)}` : 'leave group out');
  if (API_VERSION.test(group)) {
    return { cause: `the group ${quote(group)} holds a version`, fix: setGroup(group.replace(API_VERSION, '')) };
  }
  // A group with a dot may be that of a CRD with a kind of the same name.
  const isBuiltInGroup = /^[a-z]*$/.test(group) && group !== 'extensions';
  if (!isBuiltInGroup) return undefined;
  if (rightGroup !== undefined && rightGroup !== group) {
    const cause = group ? `${kind} is not in the group ${quote(group)}` : `${kind} is not in the core group`;
    return { cause, fix: setGroup(rightGroup) };
  }
  const meant = wellKnownKindLike(kind);
  return meant && meant !== kind ? { cause: `there is no kind ${quote(kind)}`, fix: `write "${meant}"` } : undefined;
}

export function* checkIgnoredFields({ spec, within, isKnown }: PlacedSpec): Problems {
  if (!spec.ignoreDifferences) return;
  for (const [index, entry] of spec.ignoreDifferences.entries()) {
    const { jsonPointers = [], jqPathExpressions = [], managedFieldsManagers = [] } = entry;
    const at = [...within, 'spec', 'ignoreDifferences', index];
    if (jsonPointers.length + jqPathExpressions.length + managedFieldsManagers.length === 0) {
      const fix = 'give jsonPointers, jqPathExpressions or managedFieldsManagers';
      yield warning(at, `ignoreDifferences[${index}] names no field, so it ignores nothing`, fix);
    }
    yield* checkPointers(jsonPointers, at, isKnown);
  }
}

export function* checkFieldsIgnoredBySet({ manifest: { spec } }: SetEntry): Problems {
  for (const [index, { jsonPointers = [] }] of (spec.ignoreApplicationDifferences ?? []).entries()) {
    yield* checkPointers(jsonPointers, ['spec', 'ignoreApplicationDifferences', index], isNoTemplate);
  }
}

function* checkPointers(pointers: readonly string[], at: KeyPath, isKnown: IsKnown): Problems {
  for (const pointer of pointers.filter(isKnown)) {
    const fault = faultInPointer(pointer);
    if (fault) yield warning([...at, 'jsonPointers'], `the JSON pointer ${quote(pointer)} ${fault.cause}`, fault.fix);
  }
}

function faultInPointer(pointer: string): Fault {
  if (!pointer.startsWith('/')) return { cause: 'must start with "/"', fix: 'write it as "/spec/replicas"' };
  if (/\/\*(\/|$)|\[(\d*|\*)\]/.test(pointer)) {
    const fix = 'write an index as "/0", or use jqPathExpressions for every item';
    return { cause: 'matches nothing, since a pointer has no wildcards or brackets', fix };
  }
  const { map, key } = KEY_WITH_SLASH.exec(pointer)?.groups ?? {};
  if (!key) return undefined;
  const escaped = map + key.replaceAll('/', '~1');
  return { cause: 'matches nothing, since a "/" in a key must be "~1"', fix: `write ${quote(escaped)}` };
}
