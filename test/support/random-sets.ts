/** Seeded ApplicationSets with generators inside generators. */
import { clusterSecretOf, IN_CLUSTER } from './manifests';
import { Random } from './random';

export const CLUSTERS = [
  clusterSecretOf('Dev_1', 'https://127.0.0.1:1', { env: 'dev', tier: 'a' }, { owner: 'retail' }),
  clusterSecretOf('prod', 'https://127.0.0.1:2', { env: 'prod' }),
  clusterSecretOf('spare', 'https://127.0.0.1:3'),
];

/** What the git generators look at. */
export const REPOSITORY_FILES = {
  'apps/web/config.json': '{ "env": "dev", "id": "a", "size": { "replicas": 12345678, "on": true, "list": [1, "b"] } }',
  'apps/Shop_1/config.json': '{ "env": "prod", "id": "b", "size": { "disk": 1.5 }, "nothing": null }',
  'apps/web/deep/config.json': '[{ "env": "dev", "id": "c" }, { "env": "prod", "id": "d" }]',
  'apps/.hidden/config.json': '{ "id": "e" }',
  'envs/dev.yaml': 'env: dev\nid: a\nflag: yes\n---\nid: second\n',
  'envs/prod.yaml': '# Nothing yet.\n',
};

const OLD_STYLE_PARAMETERS = [
  ...['id', 'env', 'name', 'nameNormalized', 'server', 'project', 'metadata.labels.env', 'metadata.annotations.owner'],
  ...['values.v', 'values.w', 'path', 'path.basename', 'path.basenameNormalized', 'path.filename', 'path[1]'],
  ...['p.path', 'p.path.filenameNormalized', 'size.replicas', 'size.list.1', 'size.on', 'nothing', 'flag'],
];

export class RandomSet {
  private readonly isGo: boolean;

  constructor(
    private readonly random: Random,
    private readonly repoURL: string,
  ) {
    this.isGo = random.below(3) > 0;
  }

  /** Each Application has all its parameters in an annotation. */
  public spec() {
    const { random, isGo } = this;
    const all = isGo ? '{{ toJson . }}' : OLD_STYLE_PARAMETERS.map((name) => `{{${name}}}`).join('|');
    const generator = this.generator(0, false);
    const name = isGo ? 'a{{ toJson . | sha256sum | trunc 12 }}' : ['a', ...namingTagsOf(generator)].join('-');
    return {
      goTemplate: isGo,
      generators: [generator],
      syncPolicy: { preserveResourcesOnDeletion: random.below(2) === 0 },
      template: {
        metadata: { name, annotations: { all } },
        spec: { project: 'default', destination: { server: IN_CLUSTER }, source: { repoURL: this.repoURL, path: '.' } },
      },
    };
  }

  private generator(depth: number, isSecond: boolean): object {
    const { random } = this;
    const kinds = ['list', 'list', 'clusters', 'directories', 'files'];
    const kind = random.pick(depth === 0 ? ['matrix', 'merge'] : depth === 1 ? [...kinds, 'matrix', 'merge'] : kinds);
    const selector = random.below(5) === 0 ? this.selector(['env', 'metadata.labels.env', 'values.v']) : undefined;
    return { ...this.ofKind(kind, depth, isSecond), selector };
  }

  private ofKind(kind: string, depth: number, isSecond: boolean) {
    const { random, repoURL } = this;
    const env = isSecond && random.below(2) ? this.parameter('env') : random.pick(['dev', 'prod']);
    const values = random.pick([undefined, { v: 'dev' }, { w: this.parameter('name') }, { v: env }]);
    const git = { repoURL, revision: 'main', values, pathParamPrefix: random.pick([undefined, 'p']) };
    switch (kind) {
      case 'matrix':
        return { matrix: { generators: [this.generator(depth + 1, isSecond), this.generator(depth + 1, true)] } };
      case 'merge': {
        const generators = random.times(2 + random.below(2), () => this.generator(depth + 1, isSecond));
        return {
          merge: { mergeKeys: random.pick([['id'], ['id', 'name'], ['env', 'id', 'name', 'path']]), generators },
        };
      }
      case 'clusters':
        return {
          clusters: { values, selector: random.pick([{}, { matchLabels: { env: 'dev' } }, this.selector(['env'])]) },
        };
      case 'directories':
        return {
          git: { ...git, directories: this.paths(['apps/*', 'apps/*/*', '*', 'apps/[^w]*', 'apps/**'], 'apps/web') },
        };
      case 'files':
        return {
          git: { ...git, files: this.paths(['apps/*/config.json', 'apps/web', `envs/${env}.yaml`], '*/deep/*') },
        };
      default:
        return { list: { elements: ['a', 'b', 'c'].slice(random.below(3)).map((id) => this.element(id, env)) } };
    }
  }

  private element(id: string, env: string) {
    const { random } = this;
    const typed = [{ size: { replicas: random.below(3), list: [] } }, { size: { on: false }, flag: '' }];
    return {
      id,
      ...random.pick([{}, { env }, { env, name: 'prod' }, ...(this.isGo ? typed : [{ values: { w: id } }])]),
    };
  }

  private paths(included: string[], excluded: string) {
    const paths = [{ path: this.random.pick(included) }];
    return this.random.below(3) > 0 ? paths : [{ path: excluded, exclude: true }, ...paths];
  }

  private selector(keys: string[]) {
    const operator = this.random.pick(['In', 'NotIn', 'Exists', 'DoesNotExist']);
    const values = operator.endsWith('In') ? ['dev'] : undefined;
    return { matchExpressions: [{ key: this.random.pick(keys), operator, values }] };
  }

  private parameter(name: string) {
    return this.isGo ? `{{ .${name} }}` : `{{${name}}}`;
  }
}

/** Tags that tell a generator's results apart, most of the time. */
function namingTagsOf({ matrix, merge, clusters, git }: any): string[] {
  if (matrix) return matrix.generators.flatMap(namingTagsOf);
  if (merge) return namingTagsOf(merge.generators[0]);
  if (git) return [git.pathParamPrefix ? '{{p.path.basenameNormalized}}' : '{{path.basenameNormalized}}'];
  return [clusters ? '{{nameNormalized}}' : '{{id}}'];
}
