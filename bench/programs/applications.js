// Usage: applications.js plain|auto|text|project COUNT [CHARTS] [WAVE_SIZE]
const { ApiObject, App, Chart } = require('cdk8s');
const { specFor, valuesFor } = require('./values');

const [mode, count, chartCount = 1, waveSize = 0] = process.argv.slice(2).map((arg, i) => (i > 0 ? Number(arg) : arg));
const argo = mode === 'plain' ? undefined : require('cdk8s-argocd');

const app = new App();
const charts = Array.from({ length: chartCount }, (_, i) => new Chart(app, `chart-${i}`));
const made = [];
if (argo) new argo.ArgoInstance({ version: '3.4' }).applyTo(app);
const project = mode === 'project' ? new argo.ArgoProject(charts[0], 'team', { allowWhatIsUsed: true }) : undefined;

for (let i = 0; i < count; i++) {
  const [chart, name] = [charts[i % chartCount], `app-${i}`];
  const waveStart = i - (i % waveSize);
  made.push(
    argo
      ? new argo.ArgoHelmApplication(chart, name, {
          chart: argo.HelmChart.fromRepository('https://charts.example.com', 'web', '1.0.0'),
          destination: { namespace: name },
          values: valuesFor(i),
          valuesFormat: mode === 'text' ? 'text' : 'auto',
          project,
          syncPolicy: { automated: { prune: true }, createNamespace: true },
          dependsOn: waveStart > 0 ? made.slice(waveStart - waveSize, waveStart) : undefined,
        })
      : new ApiObject(chart, name, {
          apiVersion: 'argoproj.io/v1alpha1',
          kind: 'Application',
          metadata: { name, namespace: 'argocd' },
          spec: specFor(i),
        }),
  );
}

const root = chartCount > 1 && new Chart(app, 'root');
for (const children of root ? charts : []) {
  const [name, url] = [children.node.id, 'https://git.example.com/apps.git'];
  const spec = {
    project: 'default',
    destination: specFor(0).destination,
    source: { repoURL: url, path: 'dist', directory: { include: `${name}.k8s.yaml` } },
  };
  if (argo) {
    new argo.ArgoAppOfApps(root, name, { children, repository: { url, path: 'dist' } });
  } else {
    new ApiObject(root, name, {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name, namespace: 'argocd' },
      spec,
    });
  }
}
app.synth();
