import { ApiObject, App, Chart, JsonPatch } from 'cdk8s';
import {
  ArgoApplication,
  ArgoCheck,
  ArgoChecks,
  ArgoHelmApplicationProps,
  ArgoInstance,
  ArgoSource,
  HelmChart,
  HelmValueFile,
} from '../../src';
import { GIT, helmApp, manifestOf, newChart, synth, warningsOf } from '../support/constructs';

type Mistake = [check: ArgoCheck, message: string, props: Partial<ArgoHelmApplicationProps>, patch?: JsonPatch];

describe.each<Mistake>([
  [ArgoCheck.SOURCE, 'both chart and path', {}, JsonPatch.add('/spec/source/path', 'x')],
  [ArgoCheck.SOURCE, 'with no version', {}, JsonPatch.remove('/spec/source/targetRevision')],
  [
    ArgoCheck.SOURCE,
    'both oci:// and chart',
    {},
    JsonPatch.replace('/spec/source/repoURL', 'oci://registry.example.com'),
  ],
  [ArgoCheck.SOURCE, 'has no path', { additionalSources: [ArgoSource.git({ url: GIT })] }],
  [ArgoCheck.SOURCE, 'no leading "/"', { chart: HelmChart.fromGit(GIT, '/web') }],
  [
    ArgoCheck.VALUES,
    'both values and valuesObject',
    { values: { a: 1 } },
    JsonPatch.add('/spec/source/helm/values', 'a: 2'),
  ],
  [
    ArgoCheck.VALUES,
    'valuesObject.b is null',
    { values: { a: 1 } },
    JsonPatch.add('/spec/source/helm/valuesObject/b', null),
  ],
  [ArgoCheck.METADATA, 'it has no namespace', {}, JsonPatch.remove('/metadata/namespace')],
  [ArgoCheck.METADATA, 'name "Web" is not valid', { metadata: { name: 'Web' }, releaseName: 'web' }],
  [ArgoCheck.METADATA, '"a b" is not valid', { metadata: { labels: { team: 'a b' } } }],
  [ArgoCheck.METADATA, 'annotation key "a b"', { links: { 'a b': 'https://example.com' } }],
  [
    ArgoCheck.SYNC_OPTION,
    'did you mean "CreateNamespace=true"?',
    { syncPolicy: { syncOptions: ['CreateNameSpace=true'] } },
  ],
  [ArgoCheck.DESTINATION, 'both server and name', { destination: { server: 'https://a', name: 'b' } }],
  [ArgoCheck.DESTINATION, 'namespace "a_b" is not valid', { destination: { namespace: 'a_b' } }],
  [ArgoCheck.SOURCE_REF, 'needs a source with the ref "nope"', { valueFiles: [HelmValueFile.inChart('$nope/a.yaml')] }],
  [
    ArgoCheck.SOURCE_REF,
    'two revisions',
    { chart: HelmChart.fromGit(GIT, 'web', 'v1'), valueFiles: [HelmValueFile.fromGit(GIT, 'a.yaml', 'v2')] },
  ],
  [
    ArgoCheck.RELEASE_NAME,
    'has 54 characters and Helm allows 53; set releaseName',
    { metadata: { name: 'a'.repeat(54) } },
  ],
  [
    ArgoCheck.RELEASE_NAME,
    'has 54 characters',
    { chart: HelmChart.fromGit(GIT, 'web'), metadata: { name: 'a'.repeat(54) } },
  ],
  [ArgoCheck.DURATION, '"5 min", which is no duration', { syncPolicy: { retry: { backoff: { duration: '5 min' } } } }],
  [ArgoCheck.ALTERED_TEXT, 'is "0o14"', { info: [{ name: 'a', value: '0o14' }] }],
  [
    ArgoCheck.OBJECT_SIZE,
    'etcd stores',
    { values: { a: 'x'.repeat(1e6) }, info: [{ name: 'a', value: 'x'.repeat(1e6) }] },
  ],
])('%s: %s', (check, message, props, patch) => {
  const make = () => {
    const application = helmApp(props);
    if (patch) ApiObject.of(application).addJsonPatch(patch);
    return application;
  };

  test('stops synth and toJson', () => {
    for (const output of [synth, manifestOf]) {
      expect(() => output(make())).toThrow(message);
      expect(() => output(make())).toThrow(new RegExp(`apps/web: .*\\[${check}\\]`));
    }
  });

  test('can be switched off', () => {
    const application = make();
    ArgoChecks.disable(application.node.scope!, check);
    expect(synth(application)).toContain('kind: Application');
  });
});

test.each<[string, Partial<ArgoHelmApplicationProps>]>([
  ['client-side apply takes about', { values: { a: 'x'.repeat(300_000) } }],
  ['copies in its status', { values: { a: 'x'.repeat(200_000) } }],
  ['does nothing without createNamespace', { syncPolicy: { managedNamespaceMetadata: {} } }],
  ['is no address', { destination: { server: 'prod' } }],
  ['keep one', { syncPolicy: { createNamespace: true, syncOptions: ['CreateNamespace=false'] } }],
  [
    'a Helm repository holds versions',
    { chart: HelmChart.fromRepository('https://charts.example.com', 'web', 'latest') },
  ],
  ['must start with "/"', { ignoreDifferences: [{ kind: 'Pod', jsonPointers: ['spec'] }] }],
])('a risk is said once: %s', (message, props) => {
  const application = helmApp(props);
  expect(warningsOf(() => [synth(application), synth(application)])).toEqual([expect.stringContaining(message)]);
});

test('label tracking holds 63 characters, and annotation tracking more', () => {
  const make = (version: string) => helmApp({ releaseName: 'web' }, newChart(version), 'a'.repeat(64));
  expect(() => synth(make('2.14'))).toThrow('[tracking-label]');
  expect(synth(make('3.0'))).toContain('a'.repeat(64));
});

describe('names', () => {
  const twice = (prepare: (app: App, dev: Chart, prod: Chart) => unknown) => {
    const app = new App();
    const charts = [new Chart(app, 'dev'), new Chart(app, 'prod')] as const;
    charts.forEach((chart) => helmApp({}, chart));
    prepare(app, ...charts);
    return () => app.synthYaml();
  };

  test('two Charts may share one', () => expect(twice(() => {})()).toMatch(/name: web[^]*name: web/));
  test('one instance may not', () =>
    expect(twice((app) => new ArgoInstance().applyTo(app))).toThrow(
      'dev/web: the Application "web" is also defined by prod/web',
    ));
  test('one Chart may not', () => {
    expect(
      twice(
        (_, dev) =>
          new ArgoApplication(dev, 'other', {
            metadata: { name: 'web' },
            sources: [ArgoSource.git({ url: GIT, path: '.' })],
          }),
      ),
    ).toThrow('[duplicate-name]');
  });
});

test('a mistake that is made after one synth stops the next', () => {
  const application = helmApp();
  synth(application);
  application.metadata.addLabel('a', 'b c');
  expect(() => synth(application)).toThrow('[metadata]');
});
