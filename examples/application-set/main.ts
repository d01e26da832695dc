// One chart, on every production cluster, for each tenant.
import { App, Chart } from 'cdk8s';
import { ArgoApplicationSet, ArgoGenerator, ArgoSource, ArgoTemplate, HelmChart } from 'cdk8s-argocd';

const app = new App();

new ArgoApplicationSet(new Chart(app, 'sets'), 'shops', {
  generators: [
    ArgoGenerator.matrix({
      generators: [
        ArgoGenerator.clusters({ selector: { matchLabels: { stage: 'prod' } } }),
        ArgoGenerator.list({
          elements: [
            { tenant: 'books', replicas: 2 },
            { tenant: 'games', replicas: 6 },
          ],
        }),
      ],
    }),
  ],
  template: {
    name: '{{ .tenant }}-{{ .nameNormalized }}',
    destination: { name: '{{ .name }}', namespace: '{{ .tenant }}' },
    sources: [
      ArgoSource.helm({
        chart: HelmChart.fromRepository('https://charts.example.com', 'web', '1.0.0'),
        values: {
          host: '{{ .tenant }}.example.com',
          replicaCount: ArgoTemplate.typed('.replicas'),
          banner: ArgoTemplate.literal('Served by {{ .Release.Name }}'),
        },
      }),
    ],
    syncPolicy: { automated: {}, createNamespace: true },
  },
  syncPolicy: { preserveResourcesOnDeletion: true },
});

app.synth();
