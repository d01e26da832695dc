import { App, Chart } from 'cdk8s';
import { Cluster } from './cluster';
import { eventually } from './processes';
import { CRD_MIRROR, upstreamCrds } from './tools';
import { ArgoCrdsOnly, ArgoCrdsOnlyProps, ArgoCrdSource, HelmOwned } from '../../../src';
import { scratch } from '../../support/files';

const cacheDir = scratch();

export const fromRelease = (release: string, mirror = CRD_MIRROR) =>
  ArgoCrdSource.fromRelease(release, { mirror, cacheDir });

/** A bundle that is marked for the release argocd. */
export function crdBundle(props: ArgoCrdsOnlyProps) {
  const chart = new Chart(new App({ outdir: `${scratch()}/dist` }), 'crds', { namespace: 'web' });
  const crds = new ArgoCrdsOnly(chart, 'argo', props);
  new HelmOwned(chart, 'owned', { releaseName: 'argocd', releaseNamespace: 'argocd' }).mark(crds);
  return crds;
}

/** The files of a stand-in for the argo-cd chart: upstream's CRDs as templates, and one more object. */
export async function fullChart(release: string) {
  const keep = (text: string) =>
    text
      .replace('metadata:\n', 'metadata:\n  annotations: { helm.sh/resource-policy: keep }\n')
      .replace(/\{\{/g, '{{ "{{" }}');
  return {
    'Chart.yaml': `apiVersion: v2\nname: argo-cd\nversion: ${release.slice(1)}\n`,
    'templates/crds.yaml': (await upstreamCrds(release)).map(keep).join('---\n'),
    'templates/other.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: from-chart }\n',
  };
}

/** Makes an Application and a project on a cluster with no Argo CD, and gives a check that they are still the same objects. */
export async function plantApplication(cluster: Cluster) {
  const object = (kind: string, spec: object) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind,
    metadata: { name: 'precious' },
    spec,
  });
  await eventually(() =>
    cluster.apply([object('Application', { project: 'default', destination: {} }), object('AppProject', {})]),
  );
  const uids = () => cluster.kubectl('get', 'application/precious', 'appproject/precious', '-o', 'jsonpath={..uid}');
  const before = await uids();
  return async () => expect(await uids()).toBe(before);
}
