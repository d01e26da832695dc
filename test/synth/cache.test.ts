import { ApiObject, App, Chart, IResolver, Lazy, Testing } from 'cdk8s';
import {
  ArgoAppOfApps,
  ArgoApplicationSet,
  ArgoCheck,
  ArgoChecks,
  ArgoGenerator,
  ArgoProject,
  ArgoSource,
} from '../../src';
import { Cache } from '../../src/synth/cache';
import { GIT, helmApp, manifestOf, newChart, synth } from '../support/constructs';

const WAVE = 'argocd.argoproj.io/sync-wave';
const CASCADE = 'resources-finalizer.argocd.argoproj.io';

/** A `Lazy` whose value a test changes. */
function variable<T>(value: T) {
  const holder = { value, lazy: Lazy.any({ produce: () => holder.value }) };
  return holder;
}

function quietChart() {
  const chart = newChart();
  ArgoChecks.disable(chart, ArgoCheck.ORDERING_SETTINGS);
  return chart;
}

const namespacesOf = (project: ArgoProject) =>
  manifestOf(project).spec.destinations.map(({ namespace }: any) => namespace);

describe.each<[string, (chart: Chart) => unknown]>([
  ['a synth', synth],
  ["a Chart's toJson", (chart) => chart.toJson()],
  ["each object's toJson", (chart) => chart.node.findAll().filter(ApiObject.isApiObject).map(manifestOf)],
])('a Lazy that changes after %s', (_, write) => {
  test('changes what its project allows', () => {
    const chart = newChart();
    const namespace = variable('old');
    const project = new ArgoProject(chart, 'team', { allowWhatIsUsed: true });
    helmApp({ project, destination: { namespace: namespace.lazy } }, chart);
    write(chart);
    namespace.value = 'new';
    expect(namespacesOf(project)).toEqual(['new']);
    expect(synth(chart)).not.toContain('old');
  });

  test('moves the waves that follow it', () => {
    const chart = quietChart();
    const wave = variable(1);
    const first = helmApp({ syncWave: wave.lazy }, chart, 'first');
    const last = helmApp({ dependsOn: [helmApp({ dependsOn: [first] }, chart, 'middle')] }, chart, 'last');
    write(chart);
    wave.value = 7;
    expect(manifestOf(last).metadata.annotations[WAVE]).toBe('9');
    expect(synth(chart)).toContain(`${WAVE}: "8"`);
  });

  test('changes a finalizer, whether it was given or added', () => {
    const chart = newChart();
    const finalizer = variable('example.com/old');
    const given = helmApp({ metadata: { finalizers: [finalizer.lazy] } }, chart, 'given');
    const added = helmApp({}, chart, 'added');
    added.metadata.addFinalizers(finalizer.lazy);
    write(chart);
    finalizer.value = CASCADE;
    expect([given, added].map((each) => manifestOf(each).metadata.finalizers)).toEqual([[CASCADE], [CASCADE]]);
  });

  test("changes a set's wave", () => {
    const chart = newChart();
    const wave = variable(1);
    const set = new ArgoApplicationSet(chart, 'set', {
      syncWave: wave.lazy,
      generators: [ArgoGenerator.clusters()],
      template: { name: '{{ .name }}', sources: [ArgoSource.git({ url: GIT, path: '.' })] },
      syncPolicy: { preserveResourcesOnDeletion: true },
    });
    write(chart);
    wave.value = 2;
    expect(manifestOf(set).metadata.annotations[WAVE]).toBe('2');
  });

  test('is seen even if it gives the same list, with more in it', () => {
    const hosts = variable(['a']);
    const application = helmApp({ values: { hosts: hosts.lazy } });
    write(Chart.of(application));
    hosts.value.push('b');
    expect(manifestOf(application).spec.source.helm.valuesObject).toEqual({ hosts: ['a', 'b'] });
  });

  test('is checked against the other objects again', () => {
    const chart = newChart();
    const releaseName = variable('other');
    helmApp({}, chart, 'web');
    helmApp({ releaseName: releaseName.lazy }, chart, 'other');
    write(chart);
    releaseName.value = 'web';
    expect(() => synth(chart)).toThrow('[duplicate-release]');
    releaseName.value = 'other';
    expect(synth(chart)).toContain('releaseName: other');
  });
});

test('a project in another Chart follows a Lazy that changes between the two', () => {
  const apps = newChart();
  const projects = new Chart(App.of(apps), 'projects');
  const namespace = variable('old');
  const project = new ArgoProject(projects, 'team', { allowWhatIsUsed: true });
  helmApp({ project, destination: { namespace: namespace.lazy } }, apps);
  Testing.synth(apps);
  namespace.value = 'new';
  expect(Testing.synth(projects)[0].spec.destinations[0].namespace).toBe('new');
});

test("a project follows an app's own resolver from one synth to the next", () => {
  let namespace = 'old';
  const resolver: IResolver = {
    resolve: (context) => context.value === '@namespace' && context.replaceValue(namespace),
  };
  const chart = newChart(undefined, { resolvers: [resolver] });
  const project = new ArgoProject(chart, 'team', { allowWhatIsUsed: true });
  helmApp({ project, destination: { namespace: '@namespace' } }, chart);
  synth(chart);
  namespace = 'new';
  expect(synth(chart).match(/namespace: (old|new)/g)).toEqual(['namespace: new', 'namespace: new']);
});

test('a project keeps its own Lazy entries beside what is used', () => {
  const chart = newChart();
  const sourceRepos = ['https://a.example.com', 'https://b.example.com'];
  const lazies = sourceRepos.map((url) => variable(url).lazy);
  const project = new ArgoProject(chart, 'team', { allowWhatIsUsed: true, sourceRepos: lazies });
  expect(manifestOf(project).spec.sourceRepos).toEqual(sourceRepos);
});

test('a construct that is removed, and a Chart that is added, show in the next toJson', () => {
  const apps = newChart();
  const project = new ArgoProject(apps, 'team', { allowWhatIsUsed: true });
  for (const namespace of ['a', 'b']) helmApp({ project, destination: { namespace } }, apps, namespace);
  const repository = { url: GIT, path: 'dist' };
  const root = new ArgoAppOfApps(new Chart(App.of(apps), 'top'), 'root', { children: apps, repository });
  synth(apps);

  apps.node.tryRemoveChild('b');
  new Chart(apps, 'inner');
  expect(namespacesOf(project)).toEqual(['a']);
  expect(manifestOf(root).spec.source.directory.include).toContain('apps-inner');
});

test('writing each Application of a chain as it is made takes work in proportion to its length', () => {
  const workFor = (length: number) => {
    const keep = jest.spyOn(Cache.prototype, 'keep');
    const chart = quietChart();
    let last = helmApp({}, chart, 'a0');
    for (let index = 1; index < length; index++) {
      const next = helmApp({}, chart, `a${index}`);
      next.addDependsOn(last);
      expect(manifestOf(next).metadata.annotations[WAVE]).toBe(String(index));
      last = next;
    }
    const calls = keep.mock.calls.length;
    keep.mockRestore();
    return calls;
  };
  expect(workFor(200) / workFor(20)).toBeLessThan(11);
});
