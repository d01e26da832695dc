// One Argo CD deploys a Helm chart, and a cdk8s Chart, to every cluster that it knows by these names.
import { ApiObject, App, Chart } from 'cdk8s';
import {
  ArgoAppOfApps,
  ArgoCdk8sApplication,
  ArgoHelmApplication,
  ArgoInstance,
  ArgoProject,
  HelmChart,
  HelmValues,
} from 'cdk8s-argocd';

const clusters = { 'eu-1': 'eu', 'eu-2': 'eu', 'us-1': 'us' };
const repository = { url: 'https://git.example.com/fleet.git', revision: 'main', path: 'dist' };
const syncPolicy = { automated: { prune: true }, createNamespace: true };

const app = new App();
new ArgoInstance({ version: '3.4' }).applyTo(app);
const fleet = new Chart(app, 'fleet');
const project = new ArgoProject(fleet, 'fleet', { allowWhatIsUsed: true });

const chart = HelmChart.fromRepository('https://charts.example.com', 'logging', '0.49.0');
const shared = HelmValues.fromObject({ output: { host: 'logs.example.com' } });
const quotas = new Chart(app, 'quotas');
new ApiObject(quotas, 'logging', { apiVersion: 'v1', kind: 'ResourceQuota', spec: { hard: { pods: '100' } } });

for (const [name, region] of Object.entries(clusters)) {
  const options = { project, destination: { name, namespace: 'logging' }, syncPolicy };
  new ArgoCdk8sApplication(fleet, `quotas-${name}`, { ...options, manifests: quotas, repository });
  new ArgoHelmApplication(fleet, `logging-${name}`, {
    ...options,
    chart,
    releaseName: 'logging',
    valueLayers: [shared],
    values: { output: { region } },
  });
}

new ArgoAppOfApps(new Chart(app, 'root'), 'root', {
  children: fleet,
  repository,
  syncPolicy: { automated: { prune: true } },
});
app.synth();
