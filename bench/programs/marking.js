// Usage: marking.js marked|unmarked
const { ApiObject, App, Chart } = require('cdk8s');

const app = new App();
const chart = new Chart(app, 'objects', { namespace: 'web', labels: { team: 'web' } });
if (process.argv[2] === 'marked') {
  new (require('cdk8s-argocd').HelmOwned)(chart, 'owned', { releaseName: 'web', releaseNamespace: 'web' }).mark(chart);
}

for (let i = 0; i < 1000; i++) {
  const data = Object.fromEntries(
    Array.from({ length: 20 }, (_, n) => [`SETTING_NUMBER_${n}`, `value-${i}-${n}-of-some-usual-length`]),
  );
  new ApiObject(chart, `object-${i}`, { apiVersion: 'v1', kind: 'ConfigMap', data });
}
app.synth();
