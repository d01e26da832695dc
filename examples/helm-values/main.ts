import { App, Chart } from 'cdk8s';
import { ArgoHelmApplication, ArgoInstance, HelmChart, HelmValueFile, HelmValues } from 'cdk8s-argocd';

const helmRepository = process.env.HELM_REPOSITORY ?? 'https://charts.example.com';
const chartsInGit = process.env.CHARTS_REPOSITORY ?? 'https://git.example.com/charts.git';
const configInGit = process.env.CONFIG_REPOSITORY ?? 'https://git.example.com/config.git';

const app = new App();
new ArgoInstance({ version: '3.4' }).applyTo(app);

const base = HelmValues.fromFile('values/base.yaml');
const syncPolicy = { automated: { prune: true, selfHeal: true }, createNamespace: true };

// Dev follows the chart in git.
new ArgoHelmApplication(new Chart(app, 'dev'), 'web-dev', {
  chart: HelmChart.fromGit(chartsInGit, 'web', 'main'),
  destination: { namespace: 'dev' },
  valueLayers: [base, HelmValues.fromFile('values/dev.yaml')],
  syncPolicy,
});

// Prod takes a released chart.
const prod = new Chart(app, 'prod');
const released = HelmChart.fromRepository(helmRepository, 'web', '1.0.0');
const web = new ArgoHelmApplication(prod, 'web', {
  chart: released,
  destination: { namespace: 'prod' },
  valueLayers: [base, HelmValues.fromFile('values/prod.yaml')],
  appVersion: '2.4.1',
  syncPolicy,
});
web.addValues({ logLevel: 'warn' });

// Another team keeps the canary's values in its own repository, where Argo CD reads them.
new ArgoHelmApplication(prod, 'web-canary', {
  chart: released,
  destination: { namespace: 'prod' },
  valueFiles: [HelmValueFile.fromGit(configInGit, 'canary/values.yaml', 'main')],
  values: { replicaCount: 1 },
  syncPolicy,
});

app.synth();
