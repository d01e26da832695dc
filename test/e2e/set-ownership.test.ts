import { Chart } from 'cdk8s';
import { Argo, Cluster, CURRENT, eventually, GROWING_CHART, HelmRepository, HELMS, OLDER, Takeover } from './harness';
import { ArgoApplicationSet, ArgoGenerator, ArgoSource, HelmChart, HelmOwned } from '../../src';
import { helmApp, manifestOf, newChart } from '../support/constructs';

const charts = new HelmRepository();
beforeAll(() => charts.publish(GROWING_CHART));

describe.each([
  { tracking: 'annotation', bin: CURRENT, helm: HELMS[1].helm },
  { tracking: 'label', bin: OLDER, helm: HELMS[0].helm },
])('$tracking tracking', ({ tracking, bin, helm }) => {
  const cluster = new Cluster();
  const argo = new Argo(cluster, { bin });
  beforeAll(() => argo.startApplicationSets());

  const chart = () => HelmChart.fromRepository(charts.url, 'growing', '1.0.0');

  interface SetOptions {
    name: string;
    generator?: ArgoGenerator;
    releaseName?: string;
    namespace?: string;
  }

  function addSet(apps: Chart, id: string, { name, generator, releaseName, namespace = 'default' }: SetOptions) {
    return new ArgoApplicationSet(apps, id, {
      generators: [generator ?? ArgoGenerator.clusters()],
      template: {
        name,
        destination: { server: generator ? undefined : '{{ .server }}', namespace },
        sources: [ArgoSource.helm({ chart: chart(), releaseName, values: { extra: true, managedBy: 'someone-else' } })],
        syncPolicy: { automated: {} },
      },
      syncPolicy: { preserveResourcesOnDeletion: true },
    });
  }

  /** The release that the API server gives to an object which Argo CD creates for this Application. */
  async function releaseFor(application: string) {
    const tracked =
      tracking === 'label'
        ? { labels: { 'app.kubernetes.io/instance': application } }
        : { annotations: { 'argocd.argoproj.io/tracking-id': `${application}:/ConfigMap:default/probe` } };
    const object = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'probe', namespace: 'default', ...tracked },
    };
    const flags = ['--dry-run=server', '-o', 'json', '--field-manager=argocd-controller'];
    const { annotations } = JSON.parse(await cluster.apply([object], ...flags)).metadata;
    const name = annotations['meta.helm.sh/release-name'];
    return name && `${annotations['meta.helm.sh/release-namespace']}/${name}`;
  }

  async function addPolicy(set: ArgoApplicationSet, oneApplication: string, crdNames: string[] = []) {
    const policies = new Chart(set.node.root as any, 'policies');
    HelmOwned.forApplicationSet(policies, 'owned', set, { kubernetesVersion: '1.34', crdNames });
    await cluster.apply(policies.toJson(), '--validate=strict');
    await eventually(async () => expect(await releaseFor(oneApplication)).toBeDefined());
  }

  test.concurrent(
    "Helm adopts what a cluster generator's Application made, and another's objects stay unmarked",
    async () => {
      const takeover = new Takeover(argo, charts, helm, 'cni', { managedBy: 'someone-else' });
      await takeover.install();
      const apps = newChart(argo.version);
      const set = addSet(apps, 'cni', { name: 'cni-{{ .name }}', releaseName: 'cni' });
      const common = { chart: chart(), destination: { namespace: 'default' }, syncPolicy: { automated: {} } };
      const other = helmApp(common, apps, 'cni-dashboard');
      await addPolicy(set, 'cni-edge', [takeover.crd]);

      await cluster.apply([manifestOf(set), manifestOf(other)]);
      await argo.synced('cni-in-cluster');
      await argo.synced('cni-dashboard');
      const uids = await takeover.uids();
      expect(await takeover.upgrade()).toMatchObject({ status: 0, stderr: '' });
      await takeover.expectAdopted(uids, 'cni-in-cluster');
      const { annotations } = (await cluster.get('configmap/cni-dashboard', 'default')).metadata;
      expect(annotations).not.toHaveProperty(['meta.helm.sh/release-name']);
    },
  );

  test.concurrent("a release follows the Application's name, and names that are not the set's get none", async () => {
    const apps = newChart(argo.version);
    const set = addSet(apps, 'logs', { name: 'logs-{{ .name }}.v1', namespace: 'ns-{{.name}}' });
    addSet(apps, 'logs-ui', { name: 'logs-ui-{{ .name }}.v1' });
    await addPolicy(set, 'logs-edge.v1');

    expect(await releaseFor('logs-edge-2.v1')).toBe('ns-edge-2/logs-edge-2.v1');
    const others = ['logs-ui-edge.v1', 'logs-edge-v1', 'my-logs-edge.v1', 'logs-edge.v10', 'team_logs-edge.v1'];
    expect(await Promise.all(others.map(releaseFor))).toEqual(others.map(() => undefined));
  });

  test.concurrent('each element of a long list has its own release, on any cluster', async () => {
    const elements = Array.from({ length: 200 }, (_, index) => ({ addon: `addon${index}`, space: `space${index}` }));
    const generator = ArgoGenerator.matrix({
      generators: [ArgoGenerator.clusters(), ArgoGenerator.list({ elements })],
    });
    const options = {
      generator,
      name: '{{ .name }}-{{ .addon }}',
      releaseName: '{{ .addon }}',
      namespace: '{{ .space }}',
    };
    await addPolicy(addSet(newChart(argo.version), 'addons', options), 'edge-addon0');

    expect(await releaseFor('edge-addon7')).toBe('space7/addon7');
    expect(await releaseFor('other-edge-addon199')).toBe('space199/addon199');
    expect(await releaseFor('edge-addon200')).toBeUndefined();
  });
});
