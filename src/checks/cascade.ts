/** The Applications whose deletion would take Argo CD with it. */
import { between, PlacedProblems } from './check';
import { cascades, prunes, sourcesOf } from '../model/application';
import { ApplicationEntry } from '../model/entry';
import { error, PlacedProblem, warning } from '../model/finding';
import { Inventory } from '../model/inventory';
import { isArgoCd } from '../model/source';
import { groupBy } from '../util/collections';

const FIX = 'remove its deletionPolicy';

export function* checkCascades(inventory: Inventory): PlacedProblems {
  const namespaces = groupBy(inventory.namespaces, ({ batch }) => batch);
  for (const application of inventory.applications) {
    const { manifest, instance } = application;
    if (!cascades(manifest) || inventory.otherClusterOf(application) !== undefined) continue;
    const deployedNamespaces = (application.deploys ?? []).flatMap((batch) => namespaces.get(batch) ?? []);
    const home = deployedNamespaces.find((namespace) => namespace.manifest.metadata.name === instance.namespace);
    if (!home && !deploysArgoCd(application)) continue;

    const deployed = home ? `Argo CD's namespace (${home.origin.name})` : 'Argo CD itself';
    yield problemWith(application, `it deploys ${deployed} and has the cascade finalizer`, inventory);
  }
}

function deploysArgoCd({ manifest: { spec }, instance }: ApplicationEntry): boolean {
  return spec.destination.namespace === instance.namespace && sourcesOf(spec).some(({ source }) => isArgoCd(source));
}

function problemWith(application: ApplicationEntry, risk: string, inventory: Inventory): PlacedProblem {
  const at = ['metadata', 'finalizers'];
  const parent = inventory.parentOf(application);
  if (!parent || parent === application || !(cascades(parent.manifest) || prunes(parent.manifest))) {
    return between([application], warning(at, `${risk}, so deleting it would delete Argo CD and then hang`, FIX));
  }
  const trigger = `a ${cascades(parent.manifest) ? 'deletion of' : 'prune by'} ${parent.origin.name}`;
  return between([application, parent], error(at, `${risk}, so ${trigger} would delete Argo CD`, FIX));
}
