/**
 * What Argo CD does after the merge. A new spec counts only if its parent applies it, and an Application that is left
 * behind goes on syncing. So this starts from a guess at the cluster, and goes round until that no longer changes.
 */
import { isDeepStrictEqual } from 'util';
import { Departures, Situation } from './departures';
import { unique } from '../../util/collections';
import { Deployer, haveOneFootprint } from '../deployer';
import { Departure } from './fate';
import { Holdings } from '../holdings';
import { Live } from './live';
import { MAX_TREE_DEPTH } from '../../util/limits';
import { Sides } from '../side';

/** A round settles at least one more level. */
const MAX_ROUNDS = 2 * MAX_TREE_DEPTH;

export interface Forecast extends Omit<Situation, 'running'> {
  /** By the object's id. */
  readonly departures: ReadonlyMap<string, Departure>;
}

/** @param needed The ids of Applications that are to be rendered even if they are unchanged. */
export async function forecastFor(sides: Sides, needed: ReadonlySet<string>): Promise<Forecast> {
  const ids = unique([...sides.base.deployers.keys(), ...sides.head.deployers.keys()]);
  let live = Live.asWanted(sides, new Holdings(sides));
  let departures = new Map<string, Departure>();

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const running = await runningIn(live, sides, ids);
    const isNeeded = (id: string): boolean => needed.has(id) || departures.has(id);
    await Promise.all(ids.map((id) => renderIfNeeded(id, sides, running.get(id), isNeeded(id))));

    const holdings = new Holdings(sides);
    const situation = { sides, holdings, live, running };
    const direct = new Departures(situation);
    const deleted = new Set(direct.deleted.map(({ id }) => id));
    const surviving = [...running.values()].filter(({ id }) => !deleted.has(id) || live.applied.has(id));
    const next = Live.after(sides, holdings, surviving, deleted);

    departures = withContentsOfNamespaces(direct, situation).all;
    const isRendered = [...departures.keys()].every((id) => !sides.base.deployers.get(id)?.isPutOff);
    if (isRendered && next.signature === live.signature) return { sides, holdings, live: next, departures };
    live = next;
  }
  throw new Error('what Argo CD would do does not settle, since Applications in a loop keep changing each other');
}

async function runningIn(live: Live, sides: Sides, ids: readonly string[]): Promise<Map<string, Deployer>> {
  const all = await Promise.all(ids.map((id) => runningAs(id, live, sides)));
  return new Map(all.flatMap((deployer) => (deployer ? [[deployer.id, deployer]] : [])));
}

async function runningAs(id: string, live: Live, { base, head }: Sides): Promise<Deployer | undefined> {
  const before = base.deployers.get(id);
  const wanted = head.deployers.get(id);
  // A root that deletes itself runs until it has done so.
  const object = live.objectOf(id) ?? (before && !before.node.parent ? before.node.object : undefined);
  if (!object) return undefined;

  const like = (wanted ?? before)!;
  const clusters = like.isSet && live.clustersOn(like.site);
  if (wanted && !clusters && isDeepStrictEqual(object.spec, wanted.node.object.spec)) return wanted;
  return head.variantOf(like, object, clusters || undefined);
}

/** An Application is rendered on all sides or on none, so that one which is put off never seems to be empty. */
async function renderIfNeeded(
  id: string,
  sides: Sides,
  current: Deployer | undefined,
  isNeeded: boolean,
): Promise<void> {
  const before = sides.base.deployers.get(id);
  const afterwards = [sides.head.deployers.get(id), current].filter((each) => each !== undefined);
  const isUnchanged = before?.isPutOff && afterwards.every((after) => haveOneFootprint(before, after));
  if (isUnchanged && !isNeeded) return;
  // The base comes between the working tree and its repeat, so that a field which holds the time shows as random.
  for (const deployer of [...afterwards, before]) await deployer?.render();
}

/** An Application in a deleted Namespace may delete another Namespace. */
function withContentsOfNamespaces(departures: Departures, situation: Situation, known: number = 0): Departures {
  const { deletedNamespaces } = departures;
  if (deletedNamespaces.length <= known) return departures;
  return withContentsOfNamespaces(new Departures(situation, deletedNamespaces), situation, deletedNamespaces.length);
}
