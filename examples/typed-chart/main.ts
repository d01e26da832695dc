// A chart's version comes from a file that a bot updates, and its values have types. See docs/typed-charts.md.
import { App, Chart } from 'cdk8s';
import type { WebValues } from './types/web';
import { ArgoHelmApplication, HelmChart } from 'cdk8s-argocd';

const values: WebValues = {
  replicaCount: 3,
  podAnnotations: { 'prometheus.io/scrape': 'true' },
  podSecurityContext: null,
};

const app = new App();
new ArgoHelmApplication(new Chart(app, 'apps'), 'web', {
  chart: HelmChart.fromDependency('charts/Chart.yaml', 'web'),
  destination: { namespace: 'web' },
  values,
});
app.synth();
