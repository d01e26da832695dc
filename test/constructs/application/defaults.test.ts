import { ApiObject, App, Chart, JsonPatch, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import * as argo from '../../../src';
import { GIT, helmApp, manifestOf, newChart, synth } from '../../support/constructs';

const { ArgoDefaults, ArgoDeletionPolicy, ArgoProject } = argo;

const WAVE = 'argocd.argoproj.io/sync-wave';
const EVERYTHING = {
  project: ArgoProject.fromName('retail'),
  destination: { name: 'prod', namespace: 'shop' },
  syncPolicy: { automated: { prune: true }, createNamespace: true },
  deletionPolicy: ArgoDeletionPolicy.CASCADE,
  subscriptions: [{ service: 'slack', recipients: ['shop'] }],
  ignoreDifferences: [{ kind: 'Service', jsonPointers: ['/spec/clusterIP'] }],
  revisionHistoryLimit: 3,
};
const METADATA = { labels: { team: 'retail' }, annotations: { owner: 'retail' } };

function withDefaults(defaults: argo.ArgoDefaultsProps, own: Partial<argo.ArgoHelmApplicationProps> = {}) {
  const chart = newChart();
  new ArgoDefaults(defaults).applyTo(chart);
  return helmApp(own, chart);
}

function newSet(scope: Construct, template: Partial<argo.ArgoApplicationTemplate> = {}, useDefaults?: boolean) {
  return new argo.ArgoApplicationSet(scope, 'set', {
    generators: [argo.ArgoGenerator.clusters()],
    template: { name: 'a-{{ .name }}', sources: [argo.ArgoSource.git({ url: GIT, path: 'a' })], ...template },
    syncPolicy: { preserveResourcesOnDeletion: false },
    useDefaults,
  });
}

test('defaults give the same manifest as the props would, also after a first synth', () => {
  const byHand = manifestOf(helmApp({ ...EVERYTHING, metadata: METADATA }));
  expect(manifestOf(withDefaults({ ...EVERYTHING, ...METADATA }))).toEqual(byHand);

  const late = helmApp();
  synth(late);
  new ArgoDefaults({ ...EVERYTHING, ...METADATA }).applyTo(App.of(late));
  expect(manifestOf(late)).toEqual(byHand);
});

test("a set's template takes them, and the set itself does not", () => {
  const chart = newChart();
  new ArgoDefaults({ ...EVERYTHING, ...METADATA }).applyTo(chart);
  expect(manifestOf(newSet(chart))).toEqual(manifestOf(newSet(newChart(), { ...EVERYTHING, metadata: METADATA })));
});

test('useDefaults: false takes nothing', () => {
  expect(manifestOf(withDefaults({ ...EVERYTHING, ...METADATA }, { useDefaults: false }))).toEqual(
    manifestOf(helmApp()),
  );
  const [one, other] = [newChart(), newChart()];
  new ArgoDefaults({ ...EVERYTHING, ...METADATA }).applyTo(one, other);
  expect(manifestOf(newSet(one, {}, false))).toEqual(manifestOf(newSet(newChart())));
  expect(manifestOf(newSet(other, { useDefaults: false }))).toEqual(manifestOf(newSet(newChart())));
});

test('own props win, then the nearer scope, then the later call', () => {
  const chart = newChart();
  const team = new Construct(chart, 'team');
  const web = helmApp({ metadata: { labels: { a: 'own' } } }, team);
  new ArgoDefaults({ labels: { a: 'earlier', b: 'earlier', c: 'earlier' } }).applyTo(team);
  new ArgoDefaults({ labels: { a: 'later', b: 'later' } }).applyTo(team);
  new ArgoDefaults({ labels: { a: 'far', b: 'far', c: 'far', d: 'far' } }).applyTo(chart);
  expect(manifestOf(web).metadata.labels).toEqual({ a: 'own', b: 'later', c: 'earlier', d: 'far' });
  expect(manifestOf(helmApp({}, chart, 'outside')).metadata.labels.c).toBe('far');
});

test.each<[argo.ArgoSyncPolicy, argo.ArgoSyncPolicy, object]>([
  [{ automated: { prune: true, selfHeal: true } }, { automated: { prune: false } }, { automated: { selfHeal: true } }],
  [{ automated: { prune: true } }, { automated: { prune: undefined } }, { automated: { prune: true } }],
  [{ automated: {}, createNamespace: true }, { createNamespace: false }, { automated: {} }],
  [{ automated: {}, syncOptions: ['Replace=true'] }, { replace: false }, { automated: {} }],
  [
    { pruneProtection: argo.ArgoProtection.CONFIRM },
    { syncOptions: ['Prune=false'] },
    { syncOptions: ['Prune=false'] },
  ],
  [
    { syncOptions: ['Replace=true'] },
    { syncOptions: ['PruneLast=true'] },
    { syncOptions: ['Replace=true', 'PruneLast=true'] },
  ],
  [{ retry: { limit: 5, backoff: { factor: 2 } } }, { retry: { limit: 0 } }, { retry: { backoff: { factor: 2 } } }],
])('the sync policy %j under %j', (shared, own, merged) => {
  expect(manifestOf(withDefaults({ syncPolicy: shared }, { syncPolicy: own })).spec.syncPolicy).toEqual(merged);
});

test.each([
  [{ name: 'prod', namespace: 'a' }, { server: 'https://dev' }, { server: 'https://dev', namespace: 'a' }],
  [{ server: 'https://prod' }, { name: 'dev' }, { name: 'dev' }],
  [{ name: 'prod', namespace: 'a' }, { namespace: 'b' }, { name: 'prod', namespace: 'b' }],
])('the destination %j under %j', (shared, own, merged) => {
  expect(withDefaults({ destination: shared }, { destination: own }).effectiveDestination).toEqual(merged);
});

test('lists add up without repeats, and an own zero or ORPHAN wins', () => {
  const own = { kind: 'Pod', jsonPointers: ['/spec'] };
  const { metadata, spec } = manifestOf(
    withDefaults(EVERYTHING, {
      ignoreDifferences: [...EVERYTHING.ignoreDifferences, own],
      subscriptions: [{ service: 'slack', recipients: ['web'] }],
      revisionHistoryLimit: 0,
      deletionPolicy: ArgoDeletionPolicy.ORPHAN,
    }),
  );
  expect(spec).toMatchObject({ ignoreDifferences: [...EVERYTHING.ignoreDifferences, own], revisionHistoryLimit: 0 });
  expect(metadata.annotations).toEqual({ 'notifications.argoproj.io/subscribe.slack': 'shop;web' });
  expect(metadata.finalizers).toBeUndefined();
});

test('an app-of-apps takes no project, destination or deletion policy', () => {
  const chart = newChart();
  new ArgoDefaults({ ...EVERYTHING, ...METADATA }).applyTo(App.of(chart));
  const root = new argo.ArgoAppOfApps(new Chart(App.of(chart), 'root'), 'root', {
    children: chart,
    repository: { url: GIT, path: 'dist' },
  });
  const { metadata, spec } = manifestOf(root);
  expect(spec).toMatchObject({ project: 'default', syncPolicy: { automated: { prune: true } } });
  expect(spec.destination).toEqual({ server: 'https://kubernetes.default.svc', namespace: 'argocd' });
  expect([metadata.finalizers, metadata.labels]).toEqual([undefined, METADATA.labels]);
});

test('checks, allowWhatIsUsed and HelmOwned see the merged result', () => {
  const chart = newChart();
  const project = new ArgoProject(chart, 'retail', { allowWhatIsUsed: true });
  new ArgoDefaults({ project, destination: { namespace: 'shop' } }).applyTo(chart);
  const web = helmApp({}, chart);
  expect(manifestOf(project).spec.destinations).toMatchObject([{ namespace: 'shop' }]);
  expect(argo.HelmOwned.forApplication(chart, 'owned', web, { kubernetesVersion: '1.36' }).releaseNamespace).toBe(
    'shop',
  );

  new ArgoDefaults({ project: new ArgoProject(chart, 'strict', { sourceRepos: [GIT] }) }).applyTo(web);
  expect(() => synth(web)).toThrow('apps/web: the project apps/strict forbids the repository');
});

test('a default wave counts for dependsOn', () => {
  const database = withDefaults({ annotations: { [WAVE]: '-1' } });
  const shop = helmApp({ dependsOn: [database] }, Chart.of(database), 'shop');
  expect([database, shop].map((each) => manifestOf(each).metadata.annotations[WAVE])).toEqual(['-1', '0']);
});

test('the getters follow a Lazy and a patch, and give copies', () => {
  let namespace = 'a';
  const web = withDefaults({ ...EVERYTHING, destination: { namespace: Lazy.any({ produce: () => namespace }) } });
  expect(web.effectiveSyncPolicy).toEqual(EVERYTHING.syncPolicy);
  expect(web.effectiveDestination.namespace).toBe('a');

  namespace = 'b';
  ApiObject.of(web).addJsonPatch(JsonPatch.replace('/spec/project', 'other'));
  Object.assign(web.effectiveSyncPolicy.automated!, { prune: false });
  expect([web.effectiveProject, web.effectiveDestination.namespace]).toEqual(['other', 'b']);
  expect(web.effectiveSyncPolicy.automated).toEqual({ prune: true });
  expect(helmApp().effectiveSyncPolicy).toEqual({});
});

test('slips are refused at once', () => {
  expect(() => new ArgoDefaults({ lables: {} } as any)).toThrow(
    'ArgoDefaults: lables is not a known prop; did you mean "labels"?',
  );
  expect(() => new ArgoDefaults(newChart() as any)).toThrow('it is not a construct');
  expect(() => new ArgoDefaults({}).applyTo(undefined as any)).toThrow(
    'scopes[0] is undefined, but must be a construct',
  );
});
