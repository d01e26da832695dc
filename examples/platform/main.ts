// Dev and prod each run their own Argo CD. Apply dist/dev-root.k8s.yaml to one, and dist/prod-root.k8s.yaml to the other.
import * as fs from 'fs';
import { App, Chart } from 'cdk8s';
import * as argo from 'cdk8s-argocd';

const repository = { url: 'https://git.example.com/platform.git', revision: 'main', path: 'dist' };
const secret = (key: string) => argo.ArgoSecretValue.fromExternalSecret({ store: 'vault', key });

const app = new App();
new argo.ArgoDefaults({ syncPolicy: { automated: { prune: true, selfHeal: true } } }).applyTo(app);

for (const [name, argoVersion, shopVersion] of [
  ['dev', '3.5', '2.5.0'],
  ['prod', '3.4', '2.4.1'],
]) {
  const [top, platform, retail] = ['root', 'platform', 'retail'].map((part) => new Chart(app, `${name}-${part}`));
  const instance = new argo.ArgoInstance({ version: argoVersion });
  instance.applyTo(top, platform, retail);

  const charts = new argo.ArgoRepository(platform, 'charts', {
    url: 'https://charts.example.com',
    type: argo.ArgoRepositoryType.HELM,
    username: 'argocd',
    password: secret('charts'),
  });
  const server = `https://shops.${name}.example.com`;
  const shops = new argo.ArgoCluster(platform, 'shops', { server, bearerToken: secret(`${name}/shops`) });

  // Argo CD manages itself, with the settings that make dependsOn work.
  const argocd = new argo.ArgoHelmApplication(platform, 'argocd', {
    chart: charts.chart('argo-cd', '9.5.0'),
    destination: { namespace: 'argocd' },
    values: new argo.ArgoSettings(instance).chartValues,
    syncPolicy: { automated: { prune: false }, serverSideApply: true },
  });

  const project = new argo.ArgoProject(platform, 'retail', { allowWhatIsUsed: true });
  const destination = shops.destination('shop');
  new argo.ArgoDefaults({ project, destination, syncPolicy: { createNamespace: true } }).applyTo(retail);
  const database = new argo.ArgoHelmApplication(retail, 'database', { chart: charts.chart('postgres', '16.0.0') });
  const web = charts.chart('web', '1.0.0');
  new argo.ArgoHelmApplication(retail, 'shop', { chart: web, appVersion: shopVersion, dependsOn: [database] });
  new argo.ArgoAppOfApps(platform, 'retail-apps', { children: retail, repository, dependsOn: [argocd] });

  const root = new argo.ArgoAppOfApps(top, 'root', { children: platform, repository });
  fs.mkdirSync('out', { recursive: true });
  fs.writeFileSync(`out/${name}.mmd`, root.toMermaid());
}

app.synth();
