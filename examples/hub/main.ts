// One Argo CD deploys a private Helm chart, and a cdk8s Chart, to each of its clusters.
import { ApiObject, App, Chart } from 'cdk8s';
import * as argo from 'cdk8s-argocd';

const regions = { 'eu-1': 'eu', 'eu-2': 'eu', 'us-1': 'us' };
const repository = { url: 'https://git.example.com/fleet.git', revision: 'main', path: 'dist' };
const secret = (key: string) => argo.ArgoSecretValue.fromExternalSecret({ store: 'vault', key });

const app = new App();
new argo.ArgoInstance({ version: '3.4' }).applyTo(app);
const fleet = new Chart(app, 'fleet');
const project = new argo.ArgoProject(fleet, 'fleet', { allowWhatIsUsed: true });
new argo.ArgoDefaults({ project, syncPolicy: { automated: { prune: true }, createNamespace: true } }).applyTo(app);

const charts = new argo.ArgoRepository(fleet, 'charts', {
  url: 'https://charts.example.com',
  type: argo.ArgoRepositoryType.HELM,
  username: 'argocd',
  password: secret('charts'),
});
const logging = { chart: charts.chart('logging', '0.49.0'), releaseName: 'logging' };
const quotas = new Chart(app, 'quotas');
new ApiObject(quotas, 'logging', { apiVersion: 'v1', kind: 'ResourceQuota', spec: { hard: { pods: '100' } } });

for (const [name, region] of Object.entries(regions)) {
  const server = `https://${name}.example.com`;
  const cluster = new argo.ArgoCluster(fleet, name, { server, bearerToken: secret(name) });
  const destination = cluster.destination('logging');
  new argo.ArgoCdk8sApplication(fleet, `quotas-${name}`, { destination, manifests: quotas, repository });
  new argo.ArgoHelmApplication(fleet, `logging-${name}`, { ...logging, destination, values: { region } });
}

new argo.ArgoAppOfApps(new Chart(app, 'root'), 'root', { children: fleet, repository });
app.synth();
