import { ApiObject } from 'cdk8s';
import { CASCADE_FINALIZER } from './annotations';
import type { ArgoApplication } from './application';
import { ancestorsOf, hopOf, parentOf } from './family';
import { SourceSpec, sourcesOf } from './spec';
import { ArgoCheck } from '../core/check';
import { instanceOf } from '../core/instance';
import { Report } from '../core/report';
import { ArgoResource } from '../core/resource';
import { Tree } from '../core/tree';

export function cascades({ _manifest: manifest }: ArgoApplication): boolean {
  return (
    Boolean(manifest?.metadata.finalizers?.some((finalizer) => finalizer.startsWith(CASCADE_FINALIZER))) &&
    !manifest!.spec.syncPolicy?.syncOptions?.includes('Delete=false')
  );
}

export function prunes({ _manifest: manifest }: ArgoApplication): boolean {
  return (
    manifest?.spec.syncPolicy?.automated?.prune === true &&
    !manifest.spec.syncPolicy.syncOptions?.includes('Prune=false')
  );
}

export function isArgoCd({ chart, path = '', repoURL }: SourceSpec): boolean {
  return (
    /^argo-?cd$/.test(chart ?? '') ||
    /(^|\/)charts\/argo-cd\/?$/.test(path) ||
    /\/(argoproj\/argo-cd(\.git)?|argo-helm\/argo-cd)$/.test(repoURL)
  );
}

/** The Applications whose deletion would take Argo CD with it. */
export function checkCascades(tree: Tree, report: Report): void {
  const cascading = (tree.all(ArgoResource) as ArgoApplication[]).filter(
    (each) => each._kind === 'Application' && cascades(each) && hopOf(each).length === 0,
  );
  if (cascading.length === 0) return;
  const namespaces = tree.all(ApiObject).filter(({ kind, apiVersion }) => kind === 'Namespace' && apiVersion === 'v1');

  for (const application of cascading) {
    const { spec } = application._manifest!;
    const { namespace } = instanceOf(application);
    const home = namespaces.find((object) => object.name === namespace && parentOf(object) === application);
    if (
      !home &&
      !(spec.destination.namespace === namespace && sourcesOf(spec).some(({ source }) => isArgoCd(source)))
    ) {
      continue;
    }

    const what = `it deploys ${home ? `Argo CD's namespace (${home.node.path})` : 'Argo CD itself'} and has the cascade finalizer`;
    const parent = ancestorsOf(application)
      .slice(0, 1)
      .find((each) => each !== application && (cascades(each) || prunes(each)));
    if (parent) {
      report
        .on(application, parent)
        .error(
          ArgoCheck.CASCADE,
          `${what}, so a ${cascades(parent) ? 'deletion of' : 'prune by'} ${parent.node.path} would delete Argo CD; remove its deletionPolicy`,
        );
    } else {
      report
        .on(application)
        .warn(
          ArgoCheck.CASCADE,
          `${what}, so deleting it would delete Argo CD and then hang; remove its deletionPolicy`,
          ['metadata', 'finalizers'],
        );
    }
  }
}
