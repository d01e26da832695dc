/** Mistakes that show only in what is rendered. Each object of a case is in a folder of `RENDERED_FILES`. */
import { ErrorCase, Make, projectOf, WarningCase } from './mistake';
import { ArgoCheck } from '../../../src';
import { Files } from '../files';
import { applicationOf, configMapOf, IN_CLUSTER, yamlOf } from '../manifests';

const inNamespace = (object: any, namespace: string) => ({ ...object, metadata: { ...object.metadata, namespace } });

function autoscaled(replicas?: number) {
  const metadata = { name: 'web' };
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
  return yamlOf(
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { replicas } },
    {
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata,
      spec: { scaleTargetRef, maxReplicas: 5 },
    },
  );
}

export const RENDERED_FILES: Files = {
  'plain/a.yaml': yamlOf(configMapOf('plain')),
  'other/a.yaml': yamlOf(configMapOf('other')),
  'placed/a.yaml': yamlOf(inNamespace(configMapOf('placed'), 'kube-public')),
  // Two Applications that create one object at the same moment would make one sync fail.
  'placed-too/a.yaml': yamlOf(inNamespace(configMapOf('placed-too'), 'kube-public')),
  'class/a.yaml': yamlOf({
    apiVersion: 'scheduling.k8s.io/v1',
    kind: 'PriorityClass',
    metadata: { name: 'a' },
    value: 1,
  }),
  'big/a.yaml': yamlOf(configMapOf('big', { text: 'x'.repeat(270_000) })),
  'twice/a.yaml': yamlOf(configMapOf('twice'), configMapOf('twice')),
  'two-homes/a.yaml': yamlOf(configMapOf('twice'), inNamespace(configMapOf('twice'), 'kube-public')),
  'fixed-replicas/a.yaml': autoscaled(2),
  'free-replicas/a.yaml': autoscaled(),
};

function folder(path: string, spec: object = {}): Make {
  return (name, repoURL) => [applicationOf(name, { repoURL, path }, spec)];
}

function inProject(path: string, rules: object): Make {
  return (name, url) => [projectOf(name, rules), ...folder(path, { project: name })(name, url)];
}

const allowing = (...namespaces: string[]) => ({
  destinations: namespaces.map((namespace) => ({ server: '*', namespace })),
});
const NO_NAMESPACE = { destination: { server: IN_CLUSTER } };
const SELF_HEAL = { syncPolicy: { automated: { selfHeal: true } } };
const ignoring = (name: string) =>
  folder('plain', { ignoreDifferences: [{ kind: 'ConfigMap', name, jsonPointers: ['/data'] }] });
const besidePlain =
  (path: string): Make =>
  (name, url) => [...folder('plain')(name, url), ...folder(path)(`${name}-too`, url)];

export const RENDERED_ERRORS: ErrorCase[] = [
  {
    title: 'a cluster-scoped object that its project forbids',
    rule: ArgoCheck.FORBIDDEN_OBJECT,
    says: 'forbids its PriorityClass a',
    wrong: inProject('class', {}),
    innocent: inProject('class', { clusterResourceWhitelist: [{ group: '*.k8s.io', kind: '*' }] }),
    argoSays: /PriorityClass is not permitted in project/,
  },
  {
    title: 'a namespaced kind that its project forbids',
    rule: ArgoCheck.FORBIDDEN_OBJECT,
    says: 'forbids its ConfigMap default/plain',
    wrong: inProject('plain', { namespaceResourceBlacklist: [{ group: '', kind: 'ConfigMap' }] }),
    innocent: inProject('plain', { namespaceResourceBlacklist: [{ group: 'apps', kind: '*' }] }),
    argoSays: /ConfigMap is not permitted in project/,
  },
  {
    title: 'an object in a namespace that its project forbids',
    rule: ArgoCheck.FORBIDDEN_OBJECT,
    says: 'add the namespace "kube-public" to destinations',
    wrong: inProject('placed', allowing('default')),
    innocent: inProject('placed', allowing('default', 'kube-*')),
    argoSays: /namespace kube-public is not permitted in project/,
  },
  {
    title: 'an object too big for client-side apply',
    rule: ArgoCheck.CLIENT_SIDE_APPLY,
    says: 'set syncPolicy.serverSideApply',
    wrong: folder('big', { destination: { server: IN_CLUSTER, namespace: 'kube-public' } }),
    innocent: folder('big', { syncPolicy: { syncOptions: ['ServerSideApply=true'] } }),
    argoSays: /metadata.annotations: Too long/,
  },
  {
    title: 'a namespaced object with no namespace',
    rule: ArgoCheck.MISSING_NAMESPACE,
    says: 'no namespace for its ConfigMap plain',
    wrong: folder('plain', NO_NAMESPACE),
    innocent: folder('placed-too', NO_NAMESPACE),
    argoSays: /Namespace for plain .* is missing/,
  },
];

export const RENDERED_WARNINGS: WarningCase[] = [
  {
    title: 'an object that two Applications deploy',
    rule: ArgoCheck.SHARED_OBJECT,
    says: 'each deploy the ConfigMap default/plain',
    wrong: besidePlain('plain'),
    innocent: besidePlain('other'),
  },
  {
    title: 'an object that one source renders twice',
    rule: ArgoCheck.REPEATED_OBJECT,
    says: 'twice',
    wrong: folder('twice'),
    innocent: folder('two-homes'),
  },
  {
    title: 'an ignoreDifferences entry that matches nothing',
    rule: ArgoCheck.IGNORED_OBJECT,
    says: 'matches none of the objects',
    wrong: ignoring('plane'),
    innocent: ignoring('plain'),
  },
  {
    title: 'replicas that an autoscaler and self-heal fight over',
    rule: ArgoCheck.AUTOSCALED_REPLICAS,
    says: 'self-heal will undo what the HorizontalPodAutoscaler does',
    wrong: folder('fixed-replicas', SELF_HEAL),
    innocent: folder('free-replicas', SELF_HEAL),
  },
];
