import { Problems } from './check';
import { warning } from '../model/finding';
import { PlacedSpec } from '../model/specs';
import { quote } from '../util/errors';

export function* checkIgnoreDifferences({ spec, within, isKnown }: PlacedSpec): Problems {
  if (!spec.ignoreDifferences) return;
  for (const [index, { jsonPointers = [] }] of spec.ignoreDifferences.entries()) {
    const at = [...within, 'spec', 'ignoreDifferences', index, 'jsonPointers'];
    for (const pointer of jsonPointers.filter(isKnown)) {
      if (pointer.startsWith('/')) continue;
      yield warning(at, `the JSON pointer ${quote(pointer)} must start with "/"`, 'write it as "/spec/replicas"');
    }
  }
}
