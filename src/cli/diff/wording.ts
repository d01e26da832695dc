/** The words that all formats share. */
import { Identity } from '../../diff/identity';
import { Action, ACTIONS, Change } from '../../diff/report';
import { IN_CLUSTER } from '../../model/application';
import { labelOf } from '../../model/rendered';
import { printable } from '../log';

/** A chart can hold a certificate or a dashboard on one line. */
const MAX_LINE_LENGTH = 400;

export const ASSUMPTION = 'This assumes that the cluster matches the base.';

const COUNTED_AS: Record<Action, string> = {
  delete: 'deleted',
  recreate: 'recreated',
  prunable: 'prunable',
  orphan: 'left behind',
  move: 'moved',
  update: 'updated',
  create: 'created',
};

export function nameOf(identity: Identity): string {
  return identity.cluster === IN_CLUSTER ? labelOf(identity) : `${labelOf(identity)} on ${identity.cluster}`;
}

/** `2 deleted, 1 updated` */
export function countsOf(changes: readonly Change[]): string {
  const counts = ACTIONS.map((action) => ({ action, count: changes.filter((each) => each.action === action).length }));
  return counts.flatMap(({ action, count }) => (count > 0 ? `${count} ${COUNTED_AS[action]}` : [])).join(', ');
}

export function refusalOf({ refused }: Change): string {
  return `the API server will refuse this change to ${refused.join(' and ')}`;
}

/** Text from a manifest as one line that is safe to print. */
export function asLine(text: string): string {
  // Bidirectional marks would show a line in another order than it has.
  const line = printable(text)
    .replace(/\n/g, ' ')
    .replace(/[\u2028-\u202e\u2066-\u2069]/g, '?');
  const excess = line.length - MAX_LINE_LENGTH;
  return excess > 0 ? `${line.slice(0, MAX_LINE_LENGTH)}… (${excess} more characters)` : line;
}
