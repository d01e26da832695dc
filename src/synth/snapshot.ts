/** An app as plain data. */
import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { ArgoApiObject } from './api-object';
import { build } from './build';
import { kept } from './cache';
import { placeOf } from './place';
import { allOf } from './tree';
import { Entry, namespaceEntry } from '../model/entry';
import { Inventory } from '../model/inventory';

export const builtOf = kept('built', build);

/** Nothing, if its manifest cannot be made. */
export function entryOf<Spec = object>(object: ArgoApiObject): Entry<Spec> | undefined {
  return builtOf(object).entry as Entry<Spec> | undefined;
}

export const inventoryOf = kept('inventory', (root: IConstruct): Inventory => {
  const entries = allOf(root, ArgoApiObject).flatMap((object) => entryOf(object) ?? []);
  const namespaces = allOf(root, ApiObject).filter(
    ({ apiVersion, kind }) => apiVersion === 'v1' && kind === 'Namespace',
  );
  return new Inventory(
    entries,
    namespaces.map((namespace) => namespaceEntry(placeOf(namespace), namespace.name)),
  );
});

/** The Applications and sets alone. Projects are made from these, and so come second. */
export const inventoryBeforeProjects = kept('inventoryBeforeProjects', (root: IConstruct): Inventory => {
  const objects = allOf(root, ArgoApiObject).filter(({ kind }) => kind !== 'AppProject');
  return new Inventory(objects.flatMap((object) => entryOf(object) ?? []));
});
