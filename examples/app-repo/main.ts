// An app's own repository: the workload, and the Application that deploys it from the committed dist folder.
import { App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { ArgoCdk8sApplication } from 'cdk8s-argocd';

const version = '2.4.1';
const app = new App();

const shop = new Chart(app, 'shop');
new kplus.Deployment(shop, 'web', {
  containers: [{ image: `registry.example.com/shop:${version}`, portNumber: 8080 }],
}).exposeViaService();

new ArgoCdk8sApplication(new Chart(app, 'application'), 'shop', {
  manifests: shop,
  repository: { url: process.env.GIT_REPOSITORY ?? 'https://git.example.com/shop.git', revision: 'main', path: 'dist' },
  destination: { namespace: 'shop' },
  appVersion: version,
  syncPolicy: { automated: { prune: true }, createNamespace: true },
});

app.synth();
