/** What Helm refuses, and values that would not reach it. */
import { Problems } from './check';
import { lossesIn } from '../helm/lossless';
import { Entry } from '../model/entry';
import { error, warning } from '../model/finding';
import { namespaceProblem, releaseNameProblem } from '../model/names';
import { releaseOf } from '../model/source';
import { PlacedSpec } from '../model/specs';
import { groupBy } from '../util/collections';
import { formatPath, quote } from '../util/errors';
import { JsonMap, KeyPath } from '../util/json';

export function* checkReleaseNames(placed: PlacedSpec): Problems {
  const { metadata, spec, isKnown } = placed;
  for (const { source, at } of placed.helmSources) {
    const { name } = releaseOf(source, metadata.name, spec.destination);
    const badName = isKnown(name) && releaseNameProblem(name);
    if (badName) yield error([...at, 'helm', 'releaseName'], badName, 'set releaseName');

    const namespace = source.helm?.namespace;
    const badNamespace = namespace && isKnown(namespace) && namespaceProblem(namespace, 'releaseNamespace');
    if (badNamespace) yield error([...at, 'helm', 'namespace'], badNamespace, 'correct it');
  }
}

export function* checkValues(placed: PlacedSpec): Problems {
  for (const { source, at: sourceAt } of placed.helmSources) {
    const { values, valuesObject, parameters } = source.helm ?? {};
    const at = [...sourceAt, 'helm'];
    if (values && valuesObject) {
      const cause = `${formatPath(at)} has both values and valuesObject, and Argo CD ignores values`;
      yield error([...at, 'values'], cause, 'keep one');
    }
    if (valuesObject) yield* checkLosses(valuesObject, [...at, 'valuesObject'], placed.entry);
    if (!parameters) continue;
    for (const [name, { length }] of groupBy(parameters, (parameter) => parameter.name)) {
      if (length === 1) continue;
      const cause = `the parameter ${quote(name)} is given ${length} times and only one counts`;
      yield warning([...at, 'parameters'], cause, 'keep one');
    }
  }
}

function* checkLosses(values: JsonMap, at: KeyPath, { declared }: Entry): Problems {
  // Only cdk8s's YAML writer alters text, and an empty valuesObject has nothing to lose.
  const losses = lossesIn(values).filter(({ kind, path }) => path.length > 0 && (declared || kind !== 'altered'));
  const loss = losses.find(({ kind }) => kind !== 'empty') ?? losses[0];
  if (!loss) return;

  const problem = loss.kind === 'empty' ? warning : error;
  const place = [...at, ...loss.path];
  yield problem(place, `${formatPath(place)} ${loss.reason}`, 'write the values as text, as addValues does');
}
