import { ApiObject, App, Chart } from 'cdk8s';
import { Argo } from './argo';
import { eventually } from './processes';
import { echoChart, HelmRepository } from './repositories';
import { ArgoHelmApplication, ArgoInstance, ArgoSyncPolicy, HelmChart } from '../../../src';
import { scratchFile } from '../../support/files';
import { attempt } from '../../support/programs';

/** With `extra`, it has a namespaced object, a cluster-scoped one and a templated CRD. */
export const GROWING_CHART = echoChart('growing', {
  // Helm 3 and 4 echo the chart's defaults differently, which would be a difference to Argo CD.
  'templates/cm.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: {{ .Release.Name }} }\ndata: { extra: "{{ .Values.extra }}" }\n',
  'templates/extra.yaml': `{{- if .Values.extra }}
apiVersion: v1
kind: ServiceAccount
metadata: { name: {{ .Release.Name }}, labels: { app.kubernetes.io/managed-by: {{ .Values.managedBy | default "Helm" }} } }
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: {{ .Release.Name }} }
provisioner: example.com/disks
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.{{ .Release.Name }}.example.com }
spec:
  group: {{ .Release.Name }}.example.com
  scope: Namespaced
  names: { plural: widgets, kind: Widget }
  versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]
{{- end }}`,
});

/** One release that Helm installs, Argo CD grows, and Helm then wants back. */
export class Takeover {
  public readonly app = new App();
  public readonly application: ArgoHelmApplication;
  public readonly crd: string;

  constructor(
    private readonly argo: Argo,
    private readonly charts: HelmRepository,
    private readonly helm: string,
    public readonly name: string,
    values = {},
    syncPolicy: ArgoSyncPolicy = {},
  ) {
    new ArgoInstance({ version: argo.version }).applyTo(this.app);
    this.crd = `widgets.${name}.example.com`;
    this.application = new ArgoHelmApplication(new Chart(this.app, 'apps'), name, {
      chart: HelmChart.fromRepository(charts.url, 'growing', '1.0.0'),
      destination: { namespace: 'default' },
      values: { extra: true, ...values },
      syncPolicy: { automated: {}, ...syncPolicy },
    });
  }

  public async install() {
    expect((await this.runHelm('install')).stderr).toBe('');
  }

  public async handToArgo() {
    await this.argo.cluster.apply([ApiObject.of(this.application).toJson()]);
    await this.argo.synced(this.name);
    return this.uids();
  }

  public async upgrade() {
    const isHelm4 = (await attempt(this.helm, ['version', '--short'])).stdout.startsWith('v4');
    return this.runHelm(
      'upgrade',
      '--values',
      scratchFile('values.yaml', this.application.mergedValuesYaml),
      ...(isHelm4 ? ['--force-conflicts'] : []),
    );
  }

  /** Helm has every object, none was replaced, and Argo CD is content. */
  public async expectAdopted(uids: string[], application = this.name) {
    const manifest = await attempt(this.helm, ['get', 'manifest', this.name, '-n', 'default'], {
      env: this.argo.cluster.env(),
    });
    expect(manifest.stdout).toContain(this.crd);
    expect(await this.uids()).toEqual(uids);
    await this.argo.refresh(application);
    await this.argo.synced(application);
  }

  public uids() {
    const objects = [`serviceaccount/${this.name}`, `storageclass/${this.name}`, `crd/${this.crd}`];
    return eventually(() =>
      Promise.all(
        objects.map(async (object) => (await this.argo.cluster.get(object, 'default')).metadata.uid as string),
      ),
    );
  }

  private runHelm(command: string, ...flags: string[]) {
    return attempt(this.helm, [command, this.name, 'growing', '--repo', this.charts.url, '-n', 'default', ...flags], {
      env: this.argo.cluster.env(),
    });
  }
}
