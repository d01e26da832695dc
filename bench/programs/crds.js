// Usage: crds.js include|ours
const { App, Chart, Include } = require('cdk8s');

const app = new App();
const chart = new Chart(app, 'crds');
if (process.argv[2] === 'include') {
  new Include(chart, 'argo', { url: 'crds.yaml' });
} else {
  const { ArgoCrdsOnly, ArgoCrdSource } = require('cdk8s-argocd');
  new ArgoCrdsOnly(chart, 'argo', { source: ArgoCrdSource.fromRelease('v3.5.1') });
}
app.synth();
