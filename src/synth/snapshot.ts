/** An app as plain data. */
import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { formatFinding } from './announce';
import { ArgoApiObject } from './api-object';
import { build } from './build';
import { Cache, kept } from './cache';
import { otherSecretsIn } from './other-secrets';
import { placeOf } from './place';
import { allOf } from './tree';
import { coreEntry, Entry, isNeededByChecks } from '../model/entry';
import { Inventory } from '../model/inventory';
import { Manifest } from '../model/manifest';

export const builtOf = kept('built', build);

/** Nothing, if its manifest cannot be made. */
export function entryOf<Spec = object>(object: ArgoApiObject): Entry<Spec> | undefined {
  return builtOf(object).entry as Entry<Spec> | undefined;
}

/** The manifest, whatever the checks would say of it. */
export function manifestOf<Spec = object>(object: ArgoApiObject): Manifest<Spec> {
  const { entry, findings } = builtOf(object);
  if (!entry) throw new Error(formatFinding(findings[0]));
  return entry.manifest as Manifest<Spec>;
}

export const inventoryOf = kept('inventory', (root: IConstruct): Inventory => {
  const others = allOf(root, ApiObject).filter(({ apiVersion, kind, name }) =>
    isNeededByChecks(apiVersion, kind, name),
  );
  return new Inventory(
    entriesIn(root, () => true),
    others.map((object) => coreEntry(placeOf(object), object.kind, object.name, dataOf(object))),
    otherSecretsIn(root),
  );
});

/** Another library's object does not tell us when it changes. */
function dataOf(object: ApiObject): Record<string, string> | undefined {
  return object.kind === 'ConfigMap' ? Cache.of(object).watch(() => object.toJson().data) : undefined;
}

/** The Applications and sets alone. A Secret's wave is made from these, so Secrets come second. */
export const inventoryBeforeSecrets = kept('inventoryBeforeSecrets', (root: IConstruct): Inventory => {
  return new Inventory(entriesIn(root, (kind) => kind === 'Application' || kind === 'ApplicationSet'));
});

/** Projects are made from all the others, and so come last. */
export const inventoryBeforeProjects = kept('inventoryBeforeProjects', (root: IConstruct): Inventory => {
  const entries = entriesIn(root, (kind) => kind !== 'AppProject');
  return new Inventory(entries, [], otherSecretsIn(root));
});

function entriesIn(root: IConstruct, isWanted: (kind: string) => boolean): Entry[] {
  const objects = allOf(root, ArgoApiObject).filter(({ kind }) => isWanted(kind));
  return objects.flatMap((object) => entryOf(object) ?? []);
}
