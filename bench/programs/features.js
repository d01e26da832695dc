// Usage: features.js FEATURE COUNT. Synthesizes that many Applications, with small values, that use one feature.
const { ApiObject, App, Chart, Lazy } = require('cdk8s');
const argo = require('cdk8s-argocd');

const [feature, count] = [process.argv[2], Number(process.argv[3])];
const resolvers = feature === 'resolver' ? [{ resolve: () => {} }] : [];
const app = new App({ resolvers });
const apps = new Chart(app, 'apps');
const repository = { url: 'https://git.example.com/apps.git', path: 'dist' };
const chart = argo.HelmChart.fromRepository('https://charts.example.com', 'web', '1.0.0');
argo.ArgoChecks.disable(app, argo.ArgoCheck.ORDERING_SETTINGS, argo.ArgoCheck.OUTPUT_SIZE);

function application(index, props) {
  const name = `app-${index}`;
  return new argo.ArgoHelmApplication(apps, name, {
    chart,
    destination: { namespace: name },
    values: { index },
    ...props,
  });
}

function each(make) {
  let previous;
  for (let index = 0; index < count; index++) previous = make(index, previous);
}

function root(props) {
  return new argo.ArgoAppOfApps(new Chart(app, 'top'), 'root', { children: apps, repository, ...props });
}

const chained = (index, previous) => application(index, { dependsOn: previous && [previous] });
const newProject = (name) => new argo.ArgoProject(apps, name, { allowWhatIsUsed: true });

const FEATURES = {
  'one project': () => {
    const project = newProject('team');
    root();
    each((index) => application(index, { project }));
  },
  'a project each': () => each((index) => application(index, { project: newProject(`team-${index}`) })),
  chain: () => each(chained),
  'chain, toJson each': () =>
    each((index, previous) => {
      const made = chained(index, previous);
      ApiObject.of(made).toJson();
      return made;
    }),
  'self-managed root': () => {
    each(chained);
    root({ selfManaged: true }).toMermaid();
  },
  Lazy: () => each((index) => application(index, { appVersion: Lazy.any({ produce: () => `1.${index}` }) })),
  resolver: () => each((index) => application(index)),
  'ownership policies': () => {
    root();
    each((index) =>
      argo.HelmOwned.forApplication(apps, `own-${index}`, application(index), { kubernetesVersion: '1.36' }),
    );
  },
  sets: () =>
    each((index) => {
      new argo.ArgoApplicationSet(apps, `set-${index}`, {
        generators: [argo.ArgoGenerator.list({ elements: [{ env: 'dev' }, { env: 'prod' }] })],
        template: { name: `app-${index}-{{ .env }}`, sources: [argo.ArgoSource.helm({ chart, values: { index } })] },
        syncPolicy: { preserveResourcesOnDeletion: true },
      });
    }),
};

FEATURES[feature]();
app.synth();
