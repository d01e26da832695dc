/** One object's manifest, for cdk8s or for a writer of ours. cdk8s validates nothing when it writes one object. */
import { isDeepStrictEqual } from 'util';
import { App } from 'cdk8s';
import { IConstruct } from 'constructs';
import { announce } from './announce';
import { ArgoApiObject } from './api-object';
import { build } from './build';
import { Cache, kept } from './cache';
import { forOutput } from './internals';
import { isCustom } from './resolution';
import { builtOf, entryOf } from './snapshot';
import { Validation } from './validation';
import { LOCAL_CHECKS, runChecks } from '../checks/list';
import { Entry } from '../model/entry';
import { Inventory } from '../model/inventory';
import { Manifest } from '../model/manifest';

/** The entry, once it has passed the checks that need no other object. */
export function checkedEntryOf<Spec = object>(object: ArgoApiObject): Entry<Spec> {
  if (hasCustomResolvers(object)) askResolversAgain(object);
  const { entry, findings } = builtOf(object);
  if (!entry || !Validation.of(object).hasPassed(entry)) {
    const ofManifest = entry ? runChecks(new Inventory([entry]), LOCAL_CHECKS) : [];
    announce(object, [...findings, ...ofManifest]);
  }
  return entry as Entry<Spec>;
}

const writtenObjects = kept('written', (_root: IConstruct) => new Set<ArgoApiObject>());

export function outputOf(object: ArgoApiObject): Manifest {
  if (hasCustomResolvers(object)) {
    // A second synth has begun, and the resolvers may now say something else of the objects that this one is made from.
    if (writtenObjects(object.node.root).has(object)) Cache.of(object).clear();
    writtenObjects(object.node.root).add(object);
  }
  return forOutput(checkedEntryOf(object).manifest);
}

function hasCustomResolvers(object: ArgoApiObject): boolean {
  return App.of(object).resolvers.some(isCustom);
}

/** An app's own resolvers are not watched, since some ask a service for each value. */
function askResolversAgain(object: ArgoApiObject): void {
  const earlier = entryOf(object)?.manifest;
  const now = build(object).entry?.manifest;
  if (!isDeepStrictEqual(earlier, now)) Cache.of(object).clear();
}
