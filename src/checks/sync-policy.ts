import { Problems } from './check';
import { createsNamespace } from '../model/application';
import { error, warning } from '../model/finding';
import { isGoDuration } from '../model/names';
import { PlacedSpec } from '../model/specs';
import { isDefaultSyncOption, KNOWN_SYNC_OPTIONS, syncOptionName } from '../model/sync-options';
import { groupBy } from '../util/collections';
import { formatPath, quote } from '../util/errors';
import { KeyPath } from '../util/json';
import { nearest } from '../util/suggest';

/** Real options, which Argo CD reads somewhere else. */
const MISPLACED = new Map([
  ['Force', 'the annotation argocd.argoproj.io/sync-options of an object'],
  ['ServerSideDiff', 'the annotation argocd.argoproj.io/compare-options'],
]);

export function* checkUnknownOptions({ spec, within, isKnown }: PlacedSpec): Problems {
  const options = spec.syncPolicy?.syncOptions ?? [];
  for (const option of options.filter((each) => !KNOWN_SYNC_OPTIONS.has(each) && isKnown(each))) {
    yield* checkUnknownOption(option, [...within, 'spec', 'syncPolicy', 'syncOptions', options.indexOf(option)]);
  }
}

export function* checkOptionConflicts({ spec, within }: PlacedSpec): Problems {
  const options = spec.syncPolicy?.syncOptions ?? [];
  if (options.length < 2) return;
  const at = [...within, 'spec', 'syncPolicy'];
  for (const [name, given] of groupBy(new Set(options), syncOptionName)) {
    if (given.length > 1) {
      yield warning(at, `the sync option ${name} is given as ${given.join(' and as ')}`, 'keep one');
    }
  }
  if (options.includes('Replace=true') && options.includes('ServerSideApply=true')) {
    const cause = 'replace wins over serverSideApply, so each object is replaced whole and none is applied';
    yield warning(at, cause, 'keep one');
  }
}

export function* checkNamespaceMetadata({ spec, within, isKnown }: PlacedSpec): Problems {
  if (!spec.syncPolicy?.managedNamespaceMetadata || createsNamespace(spec)) return;
  if (!(spec.syncPolicy.syncOptions ?? []).every(isKnown)) return;
  const cause = 'managedNamespaceMetadata does nothing without createNamespace';
  yield warning([...within, 'spec', 'syncPolicy'], cause, 'set that too');
}

/** Argo CD ignores an option that it does not know, so a typo would pass in silence. */
function* checkUnknownOption(option: string, at: KeyPath): Problems {
  if (isDefaultSyncOption(option)) return;
  const rightPlace = MISPLACED.get(syncOptionName(option));
  if (rightPlace) {
    yield warning(at, `the sync option ${quote(option)} does nothing here`, `Argo CD reads it from ${rightPlace}`);
    return;
  }
  const known = [...KNOWN_SYNC_OPTIONS.keys()];
  const meant = nearest(option, known);
  const problem = error(at, `Argo CD would ignore the sync option ${quote(option)}`, `it knows ${known.join(', ')}`);
  yield { ...problem, meant: meant && quote(meant) };
}

export function* checkBackoff({ spec, within, isKnown }: PlacedSpec): Problems {
  const backoff = spec.syncPolicy?.retry?.backoff;
  if (!backoff) return;
  for (const field of ['duration', 'maxDuration'] as const) {
    const duration = backoff[field];
    if (!duration || !isKnown(duration)) continue;
    const isSeconds = /^[-+]?\d+$/.test(duration);
    if (isSeconds || isGoDuration(duration)) continue;

    const at = [...within, 'spec', 'syncPolicy', 'retry', 'backoff', field];
    const cause = `${formatPath(at)} is ${quote(duration)}, which is no duration`;
    yield error(at, cause, 'write it as "30s", "5m" or "1h30m"');
  }
}
