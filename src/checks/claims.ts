/** Applications that deploy each other's objects, or their own. */
import { between, namesOfObjects, PlacedProblems } from './check';
import { cascades, prunes } from '../model/application';
import { ApplicationEntry, Batch, Entry } from '../model/entry';
import { error, Problem, warning } from '../model/finding';
import { Inventory } from '../model/inventory';

export function* checkBatchesDeployedTwice(inventory: Inventory): PlacedProblems {
  // Nested Charts have the same deployers as the Chart that holds them, and are not reported again.
  const reported = new Set<string>();
  for (const batch of inventory.deployers.keys()) {
    for (const rivals of rivalsFor(batch, inventory)) {
      const key = JSON.stringify(rivals.map(({ origin }) => origin.name));
      if (reported.has(key)) continue;
      reported.add(key);
      const problem = error(
        [],
        `the Chart ${batch.name} also goes to that cluster through ${namesOfObjects(rivals.slice(1))}, ` +
          'and they would fight over its objects',
        'give each Application a Chart',
      );
      yield between([...rivals, { origin: batch }], problem);
    }
  }
}

function rivalsFor(batch: Batch, inventory: Inventory): (readonly ApplicationEntry[])[] {
  const deployers = inventory.deployers.get(batch)!;
  if (deployers.length < 2) return [];
  // One that is in the batch itself meets every other that deploys it.
  if (deployers.some((deployer) => deployer.batch === batch)) return [deployers];
  return inventory.clashes(
    deployers,
    (deployer) => inventory.otherClusterOf(deployer),
    (deployer) => deployer,
  );
}

export function* checkSelfManagement(inventory: Inventory): PlacedProblems {
  for (const application of inventory.applications.filter(({ deploys }) => deploys?.length)) {
    const ancestors = inventory.ancestorsOf(application);
    if (!ancestors.includes(application)) continue;
    const through = ancestors.filter((ancestor) => ancestor !== application);
    const problem = through.length > 0 ? problemWithLoop(through) : problemWithSelfManaged(application, inventory);
    if (problem) yield between([application, ...through], problem);
  }
}

function problemWithLoop(through: readonly Entry[]): Problem {
  const cause = `it is among the objects that it deploys, through ${namesOfObjects(through)}, so it could prune itself`;
  return error([], cause, 'move it to another Chart');
}

function problemWithSelfManaged(application: ApplicationEntry, inventory: Inventory): Problem | undefined {
  const { manifest, declared } = application;
  // A file cannot say whether this is meant.
  if (declared && !declared.isSelfManaged) {
    const cause = 'it is among the objects that it deploys, so it could prune itself';
    return error([], cause, 'move it to another Chart, or set selfManaged on an ArgoAppOfApps');
  }
  if (inventory.otherClusterOf(application) !== undefined) {
    const cause = 'it manages itself but deploys to another cluster, where it would make a copy of itself';
    return error(['spec', 'destination'], cause, 'remove selfManaged');
  }
  if (!cascades(manifest) || !prunes(manifest)) return undefined;
  return warning(
    ['metadata', 'finalizers'],
    'it manages itself, prunes and has the cascade finalizer, ' +
      'so if it is ever renamed or moved it prunes itself, deletes its children and hangs',
    'remove its deletionPolicy',
  );
}
