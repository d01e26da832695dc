import * as cdk8s from 'cdk8s';
import * as constructs from 'constructs';
import * as ours from '../../src';
import { CHART, GIT, helmApp, manifestOf, newChart, synth, warningsOf } from '../support/constructs';

/** A second copy of the library, which shares cdk8s and constructs, as its peers. */
function anotherCopy(): typeof ours {
  let copy!: typeof ours;
  jest.isolateModules(() => {
    jest.doMock('cdk8s', () => cdk8s);
    jest.doMock('constructs', () => constructs);
    copy = jest.requireActual('../../src');
  });
  return copy;
}

const theirs = anotherCopy();

test('the two are really two', () => expect(theirs.HelmChart).not.toBe(ours.HelmChart));

test("an instance, and a check that is switched off, hold for the other copy's constructs", () => {
  const chart = newChart();
  const application = helmApp({ skipTests: true }, chart);
  new theirs.ArgoInstance({ version: '2.13', namespace: 'gitops' }).applyTo(chart);
  expect(() => synth(chart)).toThrow('skipTests needs Argo CD 2.14');
  theirs.ArgoChecks.disable(chart, theirs.ArgoCheck.VERSION);
  expect(manifestOf(application).metadata.namespace).toBe('gitops');
});

test('values of one copy give the same manifests in constructs of the other', () => {
  const outputWith = (library: typeof ours) => {
    const chart = newChart();
    const helm = {
      chart: library.HelmChart.fromRepository('https://charts.example.com', 'web', '1.0.0'),
      valueLayers: [library.HelmValues.fromYaml('a: null')],
      valueFiles: [library.HelmValueFile.fromGit(GIT, 'a.yaml')],
      parameters: [library.HelmParameter.literal(['b'], 1)],
    };
    helmApp(helm, chart);
    new ours.ArgoApplicationSet(chart, 'set', {
      generators: [library.ArgoGenerator.list({ elements: [{ name: 'a' }] })],
      template: { name: '{{ .name }}', sources: [library.ArgoSource.helm(helm)] },
      syncPolicy: { preserveResourcesOnDeletion: true },
    });
    new ours.ArgoCrdsOnly(chart, 'crds', { source: library.ArgoCrdSource.schemaless() });
    return [synth(chart), new ours.ArgoSettings(new library.ArgoInstance({ version: '2.12' })).chartValues];
  };
  expect(outputWith(theirs)).toEqual(outputWith(ours));
});

test('their constructs make one tree', () => {
  const apps = newChart();
  const project = new theirs.ArgoProject(apps, 'team', { allowWhatIsUsed: true });
  const database = new theirs.ArgoHelmApplication(apps, 'database', { chart: CHART, destination: { namespace: 'db' } });
  const web = helmApp({ project, dependsOn: [database], destination: { namespace: 'web' } }, apps);
  const top = new cdk8s.Chart(cdk8s.App.of(apps), 'top');
  const root = new theirs.ArgoAppOfApps(top, 'root', { children: apps, repository: { url: GIT, path: 'dist' } });

  expect(warningsOf(() => synth(apps))).toEqual([expect.stringContaining('[ordering-settings]')]);
  expect(manifestOf(web).metadata.annotations).toEqual({ 'argocd.argoproj.io/sync-wave': '1' });
  expect(manifestOf(project).spec.destinations).toEqual([manifestOf(web).spec.destination]);
  expect(root.toMermaid()).toContain('-. after .->');

  new theirs.ArgoHelmApplication(apps, 'second', { chart: CHART, metadata: { name: 'web' } });
  expect(() => synth(apps)).toThrow('apps/web: the Application "web" is also defined by apps/second');
});

test("one copy's marks reach the other's objects, and their rivals are found once", () => {
  const chart = newChart();
  const project = new ours.ArgoProject(chart, 'team');
  new theirs.HelmOwned(chart, 'one', { releaseName: 'one', releaseNamespace: 'a' }).mark(project);
  expect(manifestOf(project).metadata.annotations['meta.helm.sh/release-name']).toBe('one');

  const object = new cdk8s.ApiObject(chart, 'map', { apiVersion: 'v1', kind: 'ConfigMap' });
  for (const [releaseName, library] of Object.entries({ ours, theirs })) {
    new library.HelmOwned(chart, releaseName, { releaseName, releaseNamespace: 'a' }).mark(object);
  }
  expect(() => synth(chart)).toThrow(/^[^\n]*\n[^\n]*both claim it[^\n]*$/);
});

test('instanceof still tells subclasses apart', () => {
  const application = new theirs.ArgoApplication(newChart(), 'a', { sources: [ours.ArgoSource.git({ url: GIT })] });
  expect(application).toBeInstanceOf(ours.ArgoApplication);
  expect(application).not.toBeInstanceOf(ours.ArgoHelmApplication);
  expect(application).not.toBeInstanceOf(ours.ArgoProject);
});
