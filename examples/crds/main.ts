import { App, Chart } from 'cdk8s';
import { ArgoCrdsOnly, ArgoCrdSource, HelmOwned } from 'cdk8s-argocd';

const app = new App();
const chart = new Chart(app, 'crds');

// These need no network. For upstream's own, with validation: ArgoCrdSource.fromRelease('v3.4.3').
const crds = new ArgoCrdsOnly(chart, 'argo', { source: ArgoCrdSource.schemaless() });

// The argo-cd chart can adopt them later, as the release argocd.
new HelmOwned(chart, 'owned', { releaseName: 'argocd', releaseNamespace: 'argocd' }).mark(crds);

crds.writeHelmChart('out/chart');
crds.writeTerraform('out/terraform');
app.synth();
