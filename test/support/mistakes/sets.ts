import { ErrorCase, Make, projectOf, WarningCase } from './mistake';
import { ArgoCheck } from '../../../src';
import { applicationOf, IN_CLUSTER, setOf } from '../manifests';

interface Parts {
  /** What follows the set's name in that of each Application. */
  suffix?: string;
  metadata?: object;
  spec?: object;
  set?: object;
}

function set(generator: (url: string) => object, { suffix = '{{ .name }}', ...parts }: Parts = {}): Make {
  return (name, url) => {
    const { spec } = applicationOf(name, { repoURL: url, path: 'chart' }, parts.spec);
    const template = { metadata: { name: `${name}-${suffix}`, ...parts.metadata }, spec };
    const strict = { goTemplate: true, goTemplateOptions: ['missingkey=error'] };
    const syncPolicy = { preserveResourcesOnDeletion: true };
    return [setOf(name, { ...strict, generators: [generator(url)], template, syncPolicy, ...parts.set })];
  };
}

const list =
  (...elements: object[]) =>
  () => ({ list: { elements } });
const clusters = (selector?: object) => () => ({ clusters: { selector } });
const folders = (path: string) => (repoURL: string) => ({
  git: { repoURL, revision: 'main', directories: [{ path }] },
});
const files = (path: string) => (repoURL: string) => ({ git: { repoURL, revision: 'main', files: [{ path }] } });
const pullRequests = () => ({ pullRequest: { github: { owner: 'team', repo: 'web' } } });
const plugin = () => ({ plugin: { configMapRef: { name: 'plugin' } } });

const TWO = list({ name: 'a', env: 'dev' }, { name: 'b', env: 'prod' });
const IN_FOLDER = { suffix: '{{ .path.basename }}' };
const labelledBy = (text: string) => ({ metadata: { labels: { env: text } } });

const toNamespace =
  (namespace: string): Make =>
  (name, url) => {
    const spec = { project: name, destination: { server: IN_CLUSTER, namespace: '{{ .namespace }}' } };
    const project = projectOf(name, { destinations: [{ server: '*', namespace: 'default' }] });
    return [project, ...set(list({ name: 'a', namespace }), { spec })(name, url)];
  };

function rollout(key: string, spec: object = {}) {
  const steps = [{ matchExpressions: [{ key, operator: 'In', values: ['dev'] }] }];
  return set(TWO, {
    ...labelledBy('{{ .env }}'),
    spec,
    set: { strategy: { type: 'RollingSync', rollingSync: { steps } } },
  });
}

export const SET_ERRORS: ErrorCase[] = [
  {
    title: 'one name twice',
    rule: ArgoCheck.GENERATED_NAME,
    says: '2 results have the name',
    wrong: set(list({ name: 'a', env: 'dev' }, { name: 'a', env: 'prod' })),
    innocent: set(list({ name: 'a', env: 'dev' }, { name: 'a', env: 'prod' }), { suffix: '{{ .name }}-{{ .env }}' }),
    argoSays: /contains applications with duplicate name/,
  },
  {
    title: 'an element that makes an invalid name',
    rule: ArgoCheck.GENERATED_NAME,
    says: 'in a generated Application',
    wrong: set(list({ name: 'My_App' })),
    innocent: set(list({ name: 'My_App' }), { suffix: '{{ .name | normalize }}' }),
    argoSays: /metadata.name: Invalid value/,
  },
  {
    title: 'an element that makes an invalid label',
    rule: ArgoCheck.GENERATED_NAME,
    says: '"dev/eu" is not valid',
    wrong: set(list({ name: 'a', env: 'dev/eu' }), labelledBy('{{ .env }}')),
    innocent: set(list({ name: 'a', env: 'dev.eu' }), labelledBy('{{ .env }}')),
    argoSays: /metadata.labels: Invalid value/,
  },
  {
    title: 'a key that only some elements have',
    rule: ArgoCheck.TEMPLATE_PARAMETER,
    says: 'the one with name "b" lacks it',
    wrong: set(list({ name: 'a', env: 'dev' }, { name: 'b' }), labelledBy('{{ .env }}')),
    innocent: set(list({ name: 'a', env: 'dev' }, { name: 'b' }), labelledBy('{{ dig "env" "prod" . }}')),
    argoSays: /map has no entry for key \\?"env/,
  },
  {
    title: 'a generated Application that its project forbids',
    rule: ArgoCheck.FORBIDDEN_DESTINATION,
    says: 'forbids the namespace "kube-system"',
    wrong: toNamespace('kube-system'),
    innocent: toNamespace('default'),
    argoSays: /do not match any of the allowed destinations/,
  },
  {
    title: 'a misspelt parameter of the cluster generator',
    rule: ArgoCheck.TEMPLATE_PARAMETER,
    says: 'did you mean .name?',
    wrong: set(clusters(), { suffix: '{{ .nmae }}' }),
    innocent: set(clusters(), { suffix: '{{ .nameNormalized }}' }),
    argoSays: /map has no entry for key \\?"nmae/,
  },
  {
    title: "the git generator's path, which is a map",
    rule: ArgoCheck.TEMPLATE_VALUE,
    says: 'write {{ .path.path }} or {{ .path.basename }}',
    wrong: set(folders('apps/*'), { suffix: '{{ .path }}' }),
    innocent: set(folders('apps/*'), IN_FOLDER),
    argoSays: /map\[basename:web/,
  },
  {
    title: 'a directory with a leading slash',
    rule: ArgoCheck.GENERATOR_PATH,
    says: 'write "apps/*"',
    wrong: set(folders('/apps/*'), IN_FOLDER),
    innocent: set(folders('apps/*'), IN_FOLDER),
    argoSays: /generated successfully[^]* 0 Application/,
  },
  {
    title: 'a directory with a list in braces',
    rule: ArgoCheck.GENERATOR_PATH,
    says: 'give each a path of its own',
    wrong: set(folders('apps/{web,api}'), IN_FOLDER),
    innocent: set(folders('apps/[wa]*'), IN_FOLDER),
    argoSays: /generated successfully[^]* 0 Application/,
  },
  {
    title: 'a selector with no values',
    rule: ArgoCheck.GENERATOR_SELECTOR,
    says: 'is not valid',
    wrong: set(() => ({ ...TWO(), selector: { matchExpressions: [{ key: 'env', operator: 'In' }] } })),
    innocent: set(() => ({ ...TWO(), selector: { matchExpressions: [{ key: 'env', operator: 'Exists' }] } })),
    argoSays: /values set can't be empty/,
  },
];

export const SET_WARNINGS: WarningCase[] = [
  {
    title: "a pull request's branch as a name",
    rule: ArgoCheck.UNSAFE_NAME,
    says: 'write {{ .branch_slug }}',
    wrong: set(pullRequests, { suffix: '{{ .branch }}' }),
    innocent: set(pullRequests, { suffix: '{{ .branch_slug }}' }),
  },
  {
    title: 'one name for many files',
    rule: ArgoCheck.CONSTANT_NAME,
    says: 'holds no parameter',
    wrong: set(files('apps/*/config.json'), { suffix: 'web' }),
    innocent: set(files('apps/web/config.json'), { suffix: 'web' }),
  },
  {
    title: 'one name for each cluster',
    rule: ArgoCheck.CONSTANT_NAME,
    says: 'holds no parameter',
    wrong: set(clusters(), { suffix: 'web' }),
    innocent: set(plugin, { suffix: 'web' }),
  },
  {
    title: "a namespace in the template's metadata",
    rule: ArgoCheck.TEMPLATE_NAMESPACE,
    says: "in the set's own namespace",
    wrong: set(TWO, { metadata: { namespace: 'shop' } }),
    innocent: set(TWO, { metadata: { namespace: 'argocd' } }),
  },
  {
    title: 'a rollout step that selects no label of the template',
    rule: ArgoCheck.ROLLOUT_STEP,
    says: 'which the template does not give',
    wrong: rollout('stage'),
    innocent: rollout('env'),
  },
  {
    title: 'RollingSync with automated',
    rule: ArgoCheck.ROLLOUT_AUTOMATED,
    says: 'switches automated sync off',
    wrong: rollout('env', { syncPolicy: { automated: {} } }),
    innocent: rollout('env', { syncPolicy: { retry: { limit: 2 } } }),
  },
  {
    title: 'a misspelt tag in an old-style template',
    rule: ArgoCheck.TEMPLATE_PARAMETER,
    says: 'did you mean name?',
    wrong: set(clusters(), { suffix: '{{nmae}}', set: { goTemplate: false } }),
    innocent: set(clusters(), { suffix: '{{name}}-{{metadata.labels.env}}', set: { goTemplate: false } }),
  },
];

/** What works, and looks like a mistake. */
export const HARMLESS_SETS: { title: string; make: Make }[] = [
  { title: 'a list key named Release', make: set(list({ Release: 'a' }), { suffix: '{{ .Release }}' }) },
  {
    title: 'one name twice, where a selector drops one',
    make: set(() => ({
      ...list({ name: 'a', env: 'dev' }, { name: 'a', env: 'prod' })(),
      selector: { matchLabels: { env: 'dev' } },
    })),
  },
  {
    title: 'a key that only some elements have, behind a condition',
    make: set(
      list({ name: 'a', env: 'dev' }, { name: 'b' }),
      labelledBy('{{ if hasKey . "env" }}{{ .env }}{{ else }}prod{{ end }}'),
    ),
  },
  {
    title: 'a key that a merge gives to every element',
    make: set(
      () => ({
        merge: { mergeKeys: ['name'], generators: [list({ name: 'a' })(), list({ name: 'a', env: 'dev' })()] },
      }),
      labelledBy('{{ .env }}'),
    ),
  },
];
