import { App, Chart } from 'cdk8s';
import {
  ArgoAppOfApps,
  ArgoDeletionPolicy,
  ArgoHelmApplication,
  ArgoInstance,
  ArgoProject,
  HelmChart,
  HelmValues,
} from '../../src';

/** What the programs in the other languages must print. */
export function typeScriptYaml() {
  const app = new App();
  new ArgoInstance({ version: '3.4' }).applyTo(app);
  const apps = new Chart(app, 'apps');
  const web = new ArgoHelmApplication(apps, 'web', {
    chart: HelmChart.fromRepository('https://charts.example.com', 'web', '1.0.0'),
    project: ArgoProject.fromName('team'),
    destination: { namespace: 'web' },
    valueLayers: [HelmValues.fromYaml('replicaCount: 2')],
    values: { resources: { limits: null }, ports: [80] },
    appVersion: '1.10',
    appVersionPaths: [['image', 'tag']],
    syncPolicy: { automated: {} },
    deletionPolicy: ArgoDeletionPolicy.CASCADE,
  });
  web.addValues({ debug: false });
  new ArgoAppOfApps(new Chart(app, 'root'), 'root', {
    children: apps,
    repository: { url: 'https://git.example.com/apps.git', path: 'dist' },
  });
  return app.synthYaml();
}
