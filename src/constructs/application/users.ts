import { IConstruct } from 'constructs';
import { Place } from '../../model/entry';
import { Cache } from '../../synth/cache';
import { constructAt } from '../../synth/root';

/** The Applications and sets that use a project or a Secret, by their constructs. */
export function byConstruct<User>(
  used: IConstruct,
  users: readonly User[],
  placeOf: (user: User) => Place,
): Map<IConstruct, User> {
  const { root } = used.node;
  const constructOf = (user: User): IConstruct | undefined => constructAt(root, placeOf(user).origin.name);
  // A construct that is removed does not tell us.
  Cache.of(used).watch(() => users.filter(constructOf).length);
  return new Map(users.filter(constructOf).map((user) => [constructOf(user)!, user]));
}
