import { Problems } from './check';
import { error, warning } from '../model/finding';
import { namespaceProblem } from '../model/names';
import { PlacedSpec } from '../model/specs';
import { quote } from '../util/errors';

export function* checkDestination({ spec, within, isKnown }: PlacedSpec): Problems {
  const { server, name, namespace } = spec.destination;
  const at = [...within, 'spec', 'destination'];

  if (server && name && isKnown(server) && isKnown(name)) {
    yield error(at, 'the destination has both server and name, which Argo CD refuses', 'keep one');
  }
  if (!server && !name) yield error(at, 'the destination names no cluster', 'give server or name');
  if (server && /^[\w-]+$/.test(server)) {
    const cause = `the destination's server ${quote(server)} is no address`;
    yield warning([...at, 'server'], cause, "for a cluster's name, use name");
  }
  if (namespace && namespace !== '*' && isKnown(namespace)) {
    const cause = namespaceProblem(namespace, 'destination namespace');
    if (cause) yield error([...at, 'namespace'], cause, 'correct it');
  }
}
