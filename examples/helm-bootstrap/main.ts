import { App, Chart } from 'cdk8s';
import { ArgoHelmApplication, ArgoInstance, HelmBootstrap, HelmChart, HelmOwned } from 'cdk8s-argocd';

const app = new App();
new ArgoInstance({ version: '3.4' }).applyTo(app);
const apps = new Chart(app, 'apps');

const storage = new ArgoHelmApplication(apps, 'storage', {
  chart: HelmChart.fromRepository('https://charts.example.com', 'storage', '2.1.0'),
  destination: { namespace: 'storage' },
  values: { storageClasses: [{ name: 'fast' }] },
  syncWave: -1,
  syncPolicy: { automated: {}, createNamespace: true, retry: { limit: 5 } },
});

const logging = new ArgoHelmApplication(apps, 'logging', {
  chart: HelmChart.fromOci('registry.example.com/charts/logging', '0.49.0'),
  destination: { namespace: 'logging' },
  values: { resources: { limits: null } },
  syncPolicy: { automated: {}, createNamespace: true },
});

// On Kubernetes 1.34 and later, a policy marks whatever Argo CD creates, so that any `helm upgrade` can take it back.
HelmOwned.forApplication(new Chart(app, 'policies'), 'storage', storage, {
  kubernetesVersion: '1.36',
  crdNames: ['volumes.storage.example.com'],
});

// The same releases and values, for a cluster that has no Argo CD yet.
const bootstrap = new HelmBootstrap([storage, logging]);
bootstrap.writeScript('out/script');
bootstrap.writeTerraform('out/terraform');

app.synth();
