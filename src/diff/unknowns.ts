/** What may change and cannot be known. */
import { isDeepStrictEqual } from 'util';
import { Deployer } from './deployer';
import { Forecast } from './fates/forecast';
import { Unknown } from './report';
import { isUnchanged, Sides } from './side';
import { isError } from '../model/finding';
import { describeGap } from '../render/gap';
import { groupBy, unique } from '../util/collections';
import { messageOf, quote } from '../util/errors';

const ONLY_OTHER_FILES = 'its spec and its own folder are unchanged, but it can read any file';

/**
 * Those that the change surely reaches come first.
 * @param hasOtherFiles Says whether any file under review differs. It reads them all.
 */
export function unknownsOf(sides: Sides, hasOtherFiles: () => boolean): Unknown[] {
  const { base, head } = sides;
  const reached: Unknown[] = [];
  const perhapsReached: Unknown[] = [];
  for (const id of unique([...base.deployers.keys(), ...head.deployers.keys()])) {
    const [before, after] = [base.deployers.get(id), head.deployers.get(id)];
    const reasons = reasonsFor(before, after);
    if (reasons.length === 0 || isUnchanged(id, sides)) continue;
    // The Applications that a set would generate can read any file.
    const isSameSet = before?.isSet && isDeepStrictEqual(before.node.object.spec, after?.node.object.spec);
    if (isSameSet && !hasOtherFiles()) continue;

    const application = (after ?? before)!.name;
    const hasSameOwnFiles = before?.footprint && before.footprint.ownDigest === after?.footprint?.ownDigest;
    for (const reason of reasons) {
      if (hasSameOwnFiles) perhapsReached.push({ application, reason: `${ONLY_OTHER_FILES}; ${reason}` });
      else reached.push({ application, reason });
    }
  }
  return [...reached, ...perhapsReached];
}

/** One for each Application or set whose objects stay or go by which of two controllers acts first. */
export function racesIn({ departures }: Forecast): Unknown[] {
  const atRisk = [...departures.values()].filter(({ held, fate }) => held.owner && fate.risk);
  return [...groupBy(atRisk, ({ held }) => held.owner!)].map(([owner, { length }]) => {
    const objects = owner.isSet ? 'Applications, with what they deploy,' : 'objects';
    return {
      application: owner.name,
      reason: `${length} of its ${objects} may be deleted, by which controller acts first`,
    };
  });
}

function reasonsFor(before: Deployer | undefined, after: Deployer | undefined): string[] {
  const inWorkingTree = after?.outcome.unknown.map(describeGap) ?? [];
  const atBase = before?.outcome.unknown.map(describeGap) ?? [];
  const onlyAtBase = atBase.filter((gap) => !inWorkingTree.includes(gap)).map((gap) => `at the base, ${gap}`);
  const reasons = [...inWorkingTree, ...onlyAtBase];

  if (before?.hasFailed && !after?.hasFailed) {
    const { failure, problems } = before.outcome;
    const cause = failure ?? problems.find(isError)!.cause;
    reasons.push(`it fails at the base, so what it has deployed is unknown: ${messageOf(cause)}`);
  }
  if (before && after && mayBeOneCluster(before.destination, after.destination)) {
    const clusters = `${quote(before.destination)} and ${quote(after.destination)}`;
    reasons.push(`${clusters} are taken for two clusters, and may be one; add that cluster's Secret to the inputs`);
  }
  return reasons;
}

/** A name and an address. */
function mayBeOneCluster(one: string, other: string): boolean {
  return one.includes('://') !== other.includes('://');
}
