import { ApiObject, App, Chart, Include, JsonPatch, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { ArgoApplication, ArgoInstance, ArgoSource, HelmOwned } from '../../../src';
import { CHART, helmApp, manifestOf, newChart, synth, warningsOf } from '../../support/constructs';
import { scratchFile } from '../../support/files';

const RELEASE = { releaseName: 'web', releaseNamespace: 'prod' };
const MARKS = {
  labels: { 'app.kubernetes.io/managed-by': 'Helm' },
  annotations: { 'meta.helm.sh/release-name': 'web', 'meta.helm.sh/release-namespace': 'prod' },
};
const configMap = (scope: any, id: string, metadata = {}) =>
  new ApiObject(scope, id, { apiVersion: 'v1', kind: 'ConfigMap', metadata });

describe('mark', () => {
  const build = (isMarked: boolean) => {
    const chart = newChart();
    configMap(chart, 'early', { labels: { 'app.kubernetes.io/managed-by': 'other', own: 'label' } });
    if (isMarked) new HelmOwned(chart, 'owned', RELEASE).mark(chart);
    new kplus.Deployment(chart, 'deployment', { containers: [{ image: 'web', portNumber: 80 }] }).exposeViaService();
    new Include(chart, 'included', {
      url: scratchFile('a.yaml', 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n'),
    });
    configMap(new Chart(chart, 'nested'), 'deep');
    return App.of(chart).charts.flatMap((each) => each.toJson());
  };

  test('it marks every object, and changes nothing else', () => {
    const expected = build(false).map((object) => ({
      ...object,
      metadata: {
        ...object.metadata,
        labels: { ...object.metadata.labels, ...MARKS.labels },
        annotations: MARKS.annotations,
      },
    }));
    expect(expected).toHaveLength(5);
    expect(build(true)).toEqual(expected);
  });

  test('it marks what is beneath it and the items of a list, and no sibling', () => {
    const chart = newChart();
    const owned = new HelmOwned(chart, 'owned', RELEASE);
    const list = new ApiObject(owned, 'list', {
      apiVersion: 'v1',
      kind: 'List',
      items: [{ kind: 'Secret', metadata: { name: 'a' } }],
    });
    expect(configMap(owned, 'child').toJson().metadata).toMatchObject(MARKS);
    expect(list.toJson().items[0].metadata).toMatchObject(MARKS);
    expect(configMap(chart, 'sibling').toJson().metadata.labels).toBeUndefined();
  });

  test.each([
    JsonPatch.add('/metadata/labels', { own: 'label' }),
    JsonPatch.remove('/metadata/annotations'),
    JsonPatch.replace('/metadata', { name: 'b' }),
  ])('patch %# does not drop the marks', (patch) => {
    const object = configMap(new HelmOwned(newChart(), 'owned', RELEASE), 'a');
    object.addJsonPatch(patch);
    for (const { metadata } of [object.toJson(), object.toJson()]) expect(metadata).toMatchObject(MARKS);
  });

  test('one that marks nothing says so', () => {
    expect(warningsOf(() => synth(new HelmOwned(newChart(), 'owned', RELEASE)))).toEqual([
      expect.stringContaining('it marks nothing'),
    ]);
  });

  test('two releases cannot claim one object, but one can claim it twice', () => {
    const chart = newChart();
    const object = configMap(chart, 'a');
    new HelmOwned(chart, 'one', RELEASE).mark(chart, object);
    expect(Testing.synth(chart)).toHaveLength(1);
    new HelmOwned(chart, 'two', { ...RELEASE, releaseName: 'other' }).mark(chart);
    expect(() => synth(chart)).toThrow(
      /apps\/a: the Helm releases prod\/web \(apps\/one\) and prod\/other \(apps\/two\) both claim it/,
    );
    expect(() => object.toJson()).toThrow('both claim it');
  });

  test('an object that names another release is refused', () => {
    const owned = new HelmOwned(newChart(), 'owned', RELEASE);
    expect(() => configMap(owned, 'a', { annotations: { 'meta.helm.sh/release-name': 'other' } }).toJson()).toThrow(
      'prod/other (its own annotations) both claim it',
    );
  });

  test('marking an Application warns that this does not mark what it deploys', () => {
    const application = helmApp();
    new HelmOwned(application.node.scope!, 'owned', RELEASE).mark(application);
    expect(warningsOf(() => synth(application))).toEqual([
      expect.stringContaining('use HelmOwned.forApplication [marked-application]'),
    ]);
    expect(manifestOf(application).metadata).toMatchObject(MARKS);
  });

  test('a release name that Helm refuses is refused', () => {
    expect(() => new HelmOwned(newChart(), 'owned', { ...RELEASE, releaseName: 'a"b' })).toThrow(
      'apps/owned: release name',
    );
  });
});

describe('forApplication', () => {
  const setUp = (kubernetesVersion = '1.36', props = {}) => {
    const application = helmApp({ destination: { namespace: 'prod' }, ...props });
    const policies = new Chart(App.of(application), 'policies', { namespace: 'x' });
    return {
      application,
      policies,
      owned: HelmOwned.forApplication(policies, 'web', application, { kubernetesVersion }),
    };
  };

  test.each([
    ['1.34', 'v1beta1'],
    ['v1.35.2+k3s1', 'v1beta1'],
    ['1.36', 'v1'],
  ])('Kubernetes %s gets %s, with no namespace and no marks', (version, api) => {
    expect(
      setUp(version)
        .policies.toJson()
        .map(({ apiVersion, kind, metadata }) => [apiVersion, kind, JSON.parse(JSON.stringify(metadata))]),
    ).toEqual(
      ['MutatingAdmissionPolicy', 'MutatingAdmissionPolicyBinding'].map((kind) => [
        `admissionregistration.k8s.io/${api}`,
        kind,
        { name: 'helm-owned.prod.web' },
      ]),
    );
  });

  test('an older cluster is told of the two other routes', () =>
    expect(() => setUp('1.33')).toThrow(/HelmBootstrap.*cdk8s's Helm/));

  test('the Application ignores the label, and the policy follows an instance that is applied later', () => {
    const { application, policies } = setUp('1.36', { metadata: { namespace: 'team' } });
    new ArgoInstance({ version: '2.12', instanceLabelKey: 'example.com/app' }).applyTo(App.of(application));
    expect(manifestOf(application).spec.ignoreDifferences).toEqual([
      { group: '*', kind: '*', jsonPointers: ['/metadata/labels/app.kubernetes.io~1managed-by'] },
    ]);
    expect(policies.toJson()[0].spec.matchConditions[0].expression).toContain(
      'labels[?"example.com/app"].orValue("") == "team_web"',
    );
  });

  test('policies for two clusters cannot share a Chart', () => {
    const { application, policies } = setUp();
    const other = helmApp({ destination: { name: 'edge', namespace: 'prod' } }, application.node.scope, 'edge');
    HelmOwned.forApplication(policies, 'edge', other, { kubernetesVersion: '1.36' });
    expect(() => synth(policies)).toThrow(
      /policies\/edge: its policy is for the cluster "edge" and that of policies\/web/,
    );
  });

  test('a patch that renames the release is caught', () => {
    const { application } = setUp();
    ApiObject.of(application).addJsonPatch(JsonPatch.add('/spec/source/helm', { releaseName: 'other' }));
    expect(() => synth(application)).toThrow('deploys prod/other');
  });

  test('an Application with two charts, or with no namespace, is refused', () => {
    const chart = newChart();
    const two = new ArgoApplication(chart, 'two', {
      sources: [ArgoSource.helm({ chart: CHART }), ArgoSource.helm({ chart: CHART, releaseName: 'b' })],
    });
    expect(() => HelmOwned.forApplication(chart, 'a', two, { kubernetesVersion: '1.36' })).toThrow(
      'has 2 Helm sources',
    );
    expect(() => setUp('1.36', { destination: {} })).toThrow('set destination.namespace');
  });
});
