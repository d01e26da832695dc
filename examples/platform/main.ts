// Dev and prod each run their own Argo CD. Apply dist/dev-root.k8s.yaml to one, and dist/prod-root.k8s.yaml to the other.
import * as fs from 'fs';
import { App, Chart } from 'cdk8s';
import { ArgoAppOfApps, ArgoHelmApplication, ArgoInstance, ArgoProject, ArgoSettings, HelmChart } from 'cdk8s-argocd';

const repository = { url: 'https://git.example.com/platform.git', revision: 'main', path: 'dist' };
const chart = (name: string, version: string) => HelmChart.fromRepository('https://charts.example.com', name, version);
const syncPolicy = { automated: { prune: true, selfHeal: true }, createNamespace: true };

const app = new App();

for (const [name, argoVersion, shopVersion] of [
  ['dev', '3.5', '2.5.0'],
  ['prod', '3.4', '2.4.1'],
]) {
  const [top, platform, retail] = ['root', 'platform', 'retail'].map((part) => new Chart(app, `${name}-${part}`));
  const argo = new ArgoInstance({ version: argoVersion });
  argo.applyTo(top, platform, retail);

  // Argo CD manages itself, with the settings that make dependsOn work.
  const argocd = new ArgoHelmApplication(platform, 'argocd', {
    chart: chart('argo-cd', '9.5.0'),
    destination: { namespace: 'argocd' },
    values: new ArgoSettings(argo).chartValues,
    syncPolicy: { automated: {}, serverSideApply: true },
  });
  const ingress = new ArgoHelmApplication(platform, 'ingress', {
    chart: chart('ingress', '4.1.0'),
    destination: { namespace: 'ingress' },
    dependsOn: [argocd],
    syncPolicy,
  });

  const project = new ArgoProject(platform, 'retail-project', { metadata: { name: 'retail' }, allowWhatIsUsed: true });
  const destination = { namespace: 'shop' };
  const database = new ArgoHelmApplication(retail, 'database', {
    chart: chart('postgres', '16.0.0'),
    project,
    destination,
    syncPolicy,
  });
  new ArgoHelmApplication(retail, 'shop', {
    chart: chart('web', '1.0.0'),
    project,
    destination,
    appVersion: shopVersion,
    dependsOn: [database],
    syncPolicy,
  });
  new ArgoAppOfApps(platform, 'retail', {
    children: retail,
    repository,
    dependsOn: [ingress],
    syncPolicy: { automated: { prune: true } },
  });

  const root = new ArgoAppOfApps(top, 'root', {
    children: platform,
    repository,
    syncPolicy: { automated: { prune: true } },
  });
  fs.mkdirSync('out', { recursive: true });
  fs.writeFileSync(`out/${name}.mmd`, root.toMermaid());
}

app.synth();
