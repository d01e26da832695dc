/** The fields that differ between two renderings of one input, such as a random password and its checksum. */
import { isDeepStrictEqual } from 'util';
import { editsOf } from './comparable';
import { Edit, Step } from './edits';
import { Deployer } from '../deployer';
import { Holdings } from '../holdings';
import { Sides } from '../side';

/** By the object's id. */
export type VolatileFields = ReadonlyMap<string, readonly (readonly Step[])[]>;

/** Renders each Application whose objects differ from the base's a second time. */
export async function findVolatileFields({ base, head }: Sides, holdings: Holdings): Promise<VolatileFields> {
  const fields = new Map<string, (readonly Step[])[]>();
  const differsFromBase = (deployer: Deployer): boolean =>
    [...holdings.of(deployer).values()].some(({ id, object }) => {
      const atBase = holdings.on(base).get(id) ?? [];
      return atBase.some((held) => !isDeepStrictEqual(held.object, object));
    });
  const repeat = async (deployer: Deployer): Promise<void> => {
    const again = holdings.ofOutcome(deployer, await deployer.repeat());
    for (const { id, object } of holdings.of(deployer).values()) {
      const edits = editsOf(object, again.get(id)?.object ?? object);
      if (edits.length > 0) {
        fields.set(
          id,
          edits.map(({ at }) => at),
        );
      }
    }
  };
  const suspects = [...head.deployers.values()].filter((each) => each.footprint?.mayVary && differsFromBase(each));
  await Promise.all(suspects.map(repeat));
  return fields;
}

/** A field that comes or goes is a change, whatever it holds. */
export function isVolatile({ at, before, after }: Edit, fields: readonly (readonly Step[])[] = []): boolean {
  if (before === undefined || after === undefined) return false;
  return fields.some((field) => isDeepStrictEqual(field, at.slice(0, field.length)));
}
