import { App, Chart } from 'cdk8s';
import {
  ArgoApplicationSet,
  ArgoApplicationSetProps,
  ArgoApplicationTemplate,
  ArgoAppOfApps,
  ArgoGenerator,
  ArgoSource,
  HelmOwned,
} from '../../../src';
import { CHART, GIT, manifestOf, newChart, synth, warningsOf } from '../../support/constructs';

const OPTIONS = { kubernetesVersion: '1.34' };
const list = (elements: Record<string, string>[], more = {}) => ArgoGenerator.list({ elements, ...more });
const releasedAs = (releaseName: string) => [ArgoSource.helm({ chart: CHART, releaseName })];

function newSet(template: Partial<ArgoApplicationTemplate> = {}, props: Partial<ArgoApplicationSetProps> = {}) {
  return new ArgoApplicationSet(newChart('3.4'), 'cni', {
    generators: [ArgoGenerator.clusters()],
    template: {
      name: 'cni-{{ .name }}',
      destination: { server: '{{ .server }}', namespace: 'kube-system' },
      sources: releasedAs('cni'),
      ...template,
    },
    syncPolicy: { preserveResourcesOnDeletion: true },
    ...props,
  });
}

function own(set: ArgoApplicationSet, options = {}) {
  return HelmOwned.forApplicationSet(new Chart(App.of(set), 'policies'), 'owned', set, { ...OPTIONS, ...options });
}

/** The names that the policy tells apart, in the order in which it tries them. */
function namesIn(set: ArgoApplicationSet) {
  const [policy] = Chart.of(own(set)).toJson();
  const { expression } = policy.spec.variables.find(({ name }: any) => name === 'release');
  return [...expression.matchAll(/^variables\.application(?: == |\.matches\()(".*?")/gm)].map(([, name]) =>
    JSON.parse(name),
  );
}

test.each<[string, () => ArgoApplicationSet, object?]>([
  ['with a letter or a digit, such as "cni-{{ .name }}"', () => newSet({ name: '{{ .name }}' })],
  ['give it a literal part', () => newSet({ name: '{{ if .metadata.labels.prod }}cni-{{ end }}{{ .name }}' })],
  ['make releaseName literal', () => newSet({ sources: releasedAs('{{ .metadata.labels.release }}') })],
  ['make destination.namespace literal', () => newSet({ destination: { namespace: '{{ .metadata.labels.space }}' } })],
  ['set destination.namespace', () => newSet({ destination: {} })],
  ['has 0 Helm sources', () => newSet({ sources: [ArgoSource.kustomize({ url: GIT, path: 'a', namePrefix: 'a' })] })],
  [
    'its templatePatch sets "namespace"',
    () => newSet({}, { templatePatch: 'spec: { destination: { namespace: a } }' }),
  ],
  ['crdNames needs one release', () => newSet({ sources: releasedAs('{{ .name }}') }), { crdNames: ['a.example.com'] }],
  [
    'have different releases',
    () => {
      const generators = [
        ArgoGenerator.clusters(),
        ArgoGenerator.clusters({ template: { sources: releasedAs('other') } }),
      ];
      return newSet({}, { generators });
    },
  ],
  [
    'the limit is 200',
    () => newSet({}, { generators: [list(Array.from({ length: 201 }, (_, i) => ({ name: `n${i}`, server: 'a' })))] }),
  ],
])('what the policy cannot know is refused: %s', (message, make, options = {}) => {
  expect(() => own(make(), options)).toThrow(message);
  expect(() => own(make(), options)).toThrow(/^policies\/owned: apps\/cni: /);
});

test('a list gives exact names, without the elements that its selector drops', () => {
  const elements = ['dev', 'prod'].map((name) => ({ name, server: `https://${name}.example.com` }));
  const generators = [list(elements, { postSelector: { matchLabels: { name: 'prod' } } })];
  expect(namesIn(newSet({ name: '{{ .name }}' }, { generators }))).toEqual(['prod']);
});

test("in a matrix, a list's key counts only where the first generator cannot override it", () => {
  const addons = list([{ addon: 'dns', name: 'listed' }]);
  const namesWith = (...generators: ArgoGenerator[]) =>
    namesIn(newSet({ name: 'x-{{ .addon }}-{{ .name }}' }, { generators: [ArgoGenerator.matrix({ generators })] }));
  expect(namesWith(addons, ArgoGenerator.clusters())).toEqual(['x-dns-listed']);
  expect(namesWith(ArgoGenerator.clusters(), addons)).toEqual(['^x-dns-[a-z0-9.-]*$']);
  const files = ArgoGenerator.git({ url: GIT, files: [{ path: '*.json' }] });
  expect(namesWith(files, addons)).toEqual(['^x-[a-z0-9.-]*-[a-z0-9.-]*$']);
});

test("a set outside Argo CD's namespace has that namespace in its names", () => {
  expect(namesIn(newSet({}, { metadata: { namespace: 'team' } }))).toEqual(['^team_cni-[a-z0-9.-]*$']);
});

test("the managed-by label is ignored in the template, and in each generator's list that replaces it", () => {
  const replicas = { group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] };
  const generators = [{ ignoreDifferences: [replicas] }, { revisionHistoryLimit: 3 }].map((template) =>
    ArgoGenerator.clusters({ template }),
  );
  const set = newSet({}, { generators });
  own(set);
  const { spec } = manifestOf(set);
  const managedBy = { group: '*', kind: '*', jsonPointers: ['/metadata/labels/app.kubernetes.io~1managed-by'] };
  expect(spec.template.spec.ignoreDifferences).toEqual([managedBy]);
  expect(spec.generators.map(({ clusters }: any) => clusters.template.spec.ignoreDifferences)).toEqual([
    [replicas, managedBy],
    undefined,
  ]);
});

test('mark needs one release', () => {
  const set = newSet({ sources: releasedAs('{{ .name }}') });
  expect(() => own(set).mark(set)).toThrow('the Applications of its set have different releases');
  expect(own(newSet())).toMatchObject({ releaseName: 'cni', releaseNamespace: 'kube-system' });
});

test('a policy that goes only to the hub gets a warning, and a second one an error', () => {
  const set = newSet();
  const hub = Chart.of(set);
  expect(warningsOf(() => synth(own(set)))).toEqual([]);

  HelmOwned.forApplicationSet(hub, 'on-hub', set, OPTIONS);
  new ArgoAppOfApps(new Chart(App.of(set), 'root'), 'root', { children: hub, repository: { url: GIT, path: 'dist' } });
  expect(warningsOf(() => synth(set))).toContainEqual(expect.stringContaining('it must be on each of the set'));

  HelmOwned.forApplicationSet(hub, 'again', set, OPTIONS);
  expect(() => warningsOf(() => synth(set))).toThrow('apps/on-hub has a policy for apps/cni already');
});
