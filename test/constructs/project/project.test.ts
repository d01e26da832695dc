import { ApiObject, App, Chart, JsonPatch } from 'cdk8s';
import { ArgoProject, ArgoProjectProps, ArgoSyncWindowKind, HelmValueFile } from '../../../src';
import { GIT, helmApp, manifestOf, newChart, synth, warningsOf } from '../../support/constructs';

test('allowWhatIsUsed allows what the Applications use, however late they come, and no more', () => {
  const chart = newChart('3.2');
  const project = new ArgoProject(chart, 'team', { allowWhatIsUsed: true, sourceRepos: ['https://given.example.com'] });
  synth(chart);
  helmApp(
    {
      project,
      destination: { name: 'edge', namespace: 'a' },
      valueFiles: [HelmValueFile.fromGit(GIT, 'a.yaml')],
      syncPolicy: { createNamespace: true },
    },
    chart,
    'a',
  );
  helmApp({ project: ArgoProject.fromName('team'), metadata: { namespace: 'apps' } }, chart, 'b');
  helmApp({ destination: { namespace: 'not-ours' } }, chart, 'c');
  expect(synth(chart)).toContain('kind: AppProject');
  expect(manifestOf(project).spec).toEqual({
    sourceRepos: ['https://given.example.com', 'https://charts.example.com', GIT],
    destinations: [{ name: 'edge', namespace: 'a' }, { server: 'https://kubernetes.default.svc' }],
    sourceNamespaces: ['apps'],
    clusterResourceWhitelist: [{ group: '', kind: 'Namespace' }],
  });
});

test('what a project forbids names both constructs, also after a patch of the project', () => {
  const chart = newChart();
  const project = new ArgoProject(new Chart(App.of(chart), 'projects'), 'team', {
    sourceRepos: ['*'],
    destinations: [{ server: '*', namespace: '*' }],
  });
  helmApp({ project }, chart);
  synth(chart);
  ApiObject.of(project).addJsonPatch(JsonPatch.add('/spec/sourceRepos/-', '!https://charts.example.com'));
  expect(() => synth(chart)).toThrow(
    'apps/web: the project projects/team forbids the repository "https://charts.example.com"',
  );
});

test('a destination by name is not held against a rule by address', () => {
  const chart = newChart();
  const project = new ArgoProject(chart, 'team', {
    sourceRepos: ['*'],
    destinations: [{ server: 'https://edge.example.com', namespace: 'a' }],
  });
  expect(synth(helmApp({ project, destination: { name: 'edge', namespace: 'a' } }, chart))).toContain('name: edge');
  expect(() => synth(helmApp({ project, destination: { name: 'edge', namespace: 'b' } }, chart, 'b'))).toThrow(
    'forbids the namespace "b" on "edge"',
  );
});

const window = { kind: ArgoSyncWindowKind.DENY, schedule: '0 22 * * MON-FRI', duration: '8h', applications: ['*'] };

test('roles and windows can be added later', () => {
  const project = new ArgoProject(newChart(), 'team');
  const role = { name: 'ci', policies: ['p, proj:team:ci, applications, sync, team/*, allow'] };
  project.addRole(role);
  project.addSyncWindow(window);
  expect(warningsOf(() => expect(manifestOf(project).spec).toEqual({ roles: [role], syncWindows: [window] }))).toEqual(
    [],
  );
});

test.each([
  [{ schedule: '0 24 * * *' }, 'the hour "24" is not 0 to 23'],
  [{ schedule: '@daily' }, 'takes no shorthand'],
  [{ duration: '1d' }, 'is no duration'],
])('the window %j is refused', (slip, message) => {
  expect(() => synth(new ArgoProject(newChart(), 'team', { syncWindows: [{ ...window, ...slip }] }))).toThrow(message);
});

test.each<[ArgoProjectProps, string]>([
  [
    { roles: [{ name: 'ci', policies: ['p, proj:other:ci, applications, sync, team/*, allow'] }] },
    'must have the subject "proj:team:ci"',
  ],
  [{ destinations: [{ namespace: 'a' }] }, 'names no cluster'],
  [{ syncWindows: [{ ...window, applications: [] }] }, 'applies to nothing'],
])('%j gives a warning', (props, message) => {
  expect(warningsOf(() => synth(new ArgoProject(newChart(), 'team', props)))).toEqual([
    expect.stringContaining(message),
  ]);
});
