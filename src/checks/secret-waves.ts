/** Secrets that a parent would sync after what needs them, or before what makes them. */
import { between, PlacedProblems } from './check';
import { sourcesOf } from '../model/application';
import { ApplicationEntry, Entry } from '../model/entry';
import { warning } from '../model/finding';
import { Inventory } from '../model/inventory';
import { isSecretType, PlacedSecret, textOf } from '../model/secret';
import { usersOfSecret } from '../model/secret-users';
import { comesAfter } from '../model/waves';
import { getKey } from '../util/json';

const OPERATOR_CHARTS: Record<string, string> = { ExternalSecret: 'external-secrets', SealedSecret: 'sealed-secrets' };

export function* checkSecretWaves(inventory: Inventory): PlacedProblems {
  const deployed = inventory.secrets.filter(({ entry }) => inventory.parentOf(entry));
  if (deployed.length === 0) return;
  const local = inventory.applications.filter((each) => inventory.otherClusterOf(each) === undefined);
  const operators = local.filter((each) => Object.keys(OPERATOR_CHARTS).some((kind) => installs(each, kind)));

  for (const secret of deployed) {
    const { entry } = secret;
    for (const user of usersOf(secret, inventory).filter((each) => comesAfter(inventory, entry, each))) {
      const cause = `it needs ${entry.origin.name}, which comes in a later sync wave`;
      yield between([user, entry], warning([], cause, fixForLate(entry, user, inventory)));
    }
    for (const operator of operators.filter((each) => installs(each, entry.manifest.kind))) {
      if (!inventory.areSiblings(entry, operator) || comesAfter(inventory, entry, operator)) continue;
      const cause = `its operator ${operator.origin.name} is in no earlier sync wave, so a first sync would fail`;
      yield between([entry, operator], warning([], cause, 'add the operator to dependsOn'));
    }
  }
}

/** Only siblings can depend on each other. */
function fixForLate(secret: Entry, user: Entry, inventory: Inventory): string {
  const sibling = [user, ...inventory.ancestorsOf(user)].find((each) => inventory.areSiblings(each, secret));
  if (!sibling) return 'give that, or what deploys it, an earlier wave';
  return `add that to the dependsOn of ${sibling.origin.name}, or give it an earlier wave`;
}

function usersOf(secret: PlacedSecret, inventory: Inventory): Entry[] {
  if (!isSecretType(secret.type)) return [];
  const address = { url: textOf(secret, 'url'), server: textOf(secret, 'server'), name: textOf(secret, 'name') };
  return usersOfSecret(inventory, secret.type, address);
}

function installs({ manifest }: ApplicationEntry, kind: string): boolean {
  const chart = getKey(OPERATOR_CHARTS, kind);
  return chart !== undefined && sourcesOf(manifest.spec).some(({ source }) => source.chart === chart);
}
