/** Argo CD's Secrets among the objects of other libraries, such as those of an Include or a rendered chart. */
import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { isArgoApiObject } from './api-object';
import { Cache, kept } from './cache';
import { propsOf } from './internals';
import { placeOf } from './place';
import { allOf } from './tree';
import { Entry } from '../model/entry';
import { isCarrier } from '../model/fields/carriers';
import { Manifest } from '../model/manifest';
import { readManifest } from '../model/reading';
import { isForArgoCd, SECRET_TYPE } from '../model/secret';
import { JsonMap } from '../util/json';

export const otherSecretsIn = kept('otherSecrets', (root: IConstruct): Entry[] => {
  const carriers = allOf(root, ApiObject).filter((object) => isCarrier(object) && !isArgoApiObject(object));
  return carriers.flatMap((object) => {
    // It does not tell us when it changes.
    const manifest = Cache.of(root).watch(() => manifestOf(object));
    const place = placeOf(object);
    const { namespace = place.instance.namespace } = manifest?.metadata ?? {};
    return manifest && namespace === place.instance.namespace ? [{ ...place, manifest }] : [];
  });
});

function manifestOf(object: ApiObject): Manifest | undefined {
  const hasLabel = object.metadata.getLabel(SECRET_TYPE) !== undefined;
  if (!hasLabel && !isForArgoCd(propsOf(object) as JsonMap)) return undefined;
  try {
    return readManifest(object.toJson());
  } catch {
    // Its faults are for its own library, or the cluster, to report.
    return undefined;
  }
}
