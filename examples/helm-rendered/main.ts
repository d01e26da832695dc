// This example runs `helm template`, so it needs Helm on PATH.
import { App, Chart, Helm } from 'cdk8s';
import { HelmOwned } from 'cdk8s-argocd';

const app = new App();
const storage = new Chart(app, 'storage');

// Everything beneath a HelmOwned gets its release's marks. Argo CD then deploys the output as plain manifests.
const owned = new HelmOwned(storage, 'owned', { releaseName: 'storage', releaseNamespace: 'kube-system' });
new Helm(owned, 'chart', {
  chart: './chart',
  releaseName: owned.releaseName,
  namespace: owned.releaseNamespace,
  values: { classes: ['fast', 'cheap'] },
});

app.synth();
