import {
  ArgoAzureDevOpsPullRequests,
  ArgoAzureDevOpsRepositories,
  ArgoBitbucketPullRequests,
  ArgoBitbucketRepositories,
  ArgoBitbucketServerPullRequests,
  ArgoBitbucketServerRepositories,
  ArgoCodeCommitRepositories,
  ArgoGiteaPullRequests,
  ArgoGiteaRepositories,
  ArgoGitHubPullRequests,
  ArgoGitHubRepositories,
  ArgoGitLabPullRequests,
  ArgoGitLabRepositories,
  PULL_REQUEST_PROVIDERS,
  REPOSITORY_PROVIDERS,
} from './providers';
import { ArgoTemplateOverride } from './template';
import { isMap } from '../../util/json';
import {
  Fields,
  flag,
  integer,
  keepZero,
  listOf,
  named,
  opaque,
  orElse,
  required,
  Shape,
  struct,
  text,
  textMap,
  texts,
} from '../../util/shape';

/** A condition on one label. */
export interface ArgoLabelRequirement {
  /** The label. */
  readonly key: string;

  /** `In`, `NotIn`, `Exists` or `DoesNotExist`. */
  readonly operator: string;

  /**
   * For `In` and `NotIn`.
   *
   * @default - none
   */
  readonly values?: string[];
}

/** Conditions on labels, which must all hold. */
export interface ArgoLabelSelector {
  /**
   * Labels with exactly these values.
   *
   * @default - none
   */
  readonly matchLabels?: { [key: string]: string };

  /**
   * Other conditions.
   *
   * @default - none
   */
  readonly matchExpressions?: ArgoLabelRequirement[];
}

/** What every generator takes. */
export interface ArgoGeneratorOptions {
  /**
   * Keep only the results whose parameters match. Argo CD's field is the `selector` beside the generator.
   *
   * @default - keep all
   */
  readonly postSelector?: ArgoLabelSelector;

  /**
   * What differs from the set's template. Argo CD ignores it inside a matrix or a merge.
   *
   * @default - nothing
   */
  readonly template?: ArgoTemplateOverride;
}

/** What a generator that asks something else takes. */
export interface ArgoPollingOptions extends ArgoGeneratorOptions {
  /**
   * More parameters, as `{{ .values.name }}`.
   *
   * @default - none
   */
  readonly values?: { [key: string]: string };

  /**
   * How often to ask again.
   *
   * @default - 180 for git and cluster decisions, else 1800
   */
  readonly requeueAfterSeconds?: number;
}

/** Props for `ArgoGenerator.list`. */
export interface ArgoListGeneratorProps extends ArgoGeneratorOptions {
  /**
   * The parameters of each Application.
   *
   * If they hold what Kubernetes could lose, such as null or `HelmValues.NULL`, they are written as `elementsYaml`.
   *
   * @default - none
   */
  readonly elements?: { [key: string]: any }[];

  /**
   * More elements, as YAML text. In a matrix, the first generator can fill it in.
   *
   * @default - none
   */
  readonly elementsYaml?: string;
}

/** Props for `ArgoGenerator.clusters`. */
export interface ArgoClusterGeneratorProps extends ArgoGeneratorOptions {
  /**
   * The labels of the clusters' Secrets.
   *
   * @default - every cluster, Argo CD's own included
   */
  readonly selector?: ArgoLabelSelector;

  /**
   * More parameters, as `{{ .values.name }}`.
   *
   * @default - none
   */
  readonly values?: { [key: string]: string };

  /**
   * Give one result, with all clusters in `.clusters`.
   *
   * @default false
   */
  readonly flatList?: boolean;
}

/** Folders or files of a repository. */
export interface ArgoGitPath {
  /** A glob, from the repository's root. */
  readonly path: string;

  /**
   * Leave these out.
   *
   * @default false
   */
  readonly exclude?: boolean;
}

/** Props for `ArgoGenerator.git`. Give `directories` or `files`. */
export interface ArgoGitGeneratorProps extends ArgoPollingOptions {
  /** The repository. */
  readonly url: string;

  /**
   * A branch, tag or commit.
   *
   * @default "HEAD"
   */
  readonly revision?: string;

  /**
   * One result for each of these folders.
   *
   * @default - `files` is used
   */
  readonly directories?: ArgoGitPath[];

  /**
   * One result for each of these YAML or JSON files, with its content as parameters.
   *
   * @default - `directories` is used
   */
  readonly files?: ArgoGitPath[];

  /**
   * Put the `path` parameters under this name, so that two git generators can share a matrix.
   *
   * @default - none
   */
  readonly pathParamPrefix?: string;
}

/** Conditions on a repository, which must all hold. */
export interface ArgoRepositoryFilter {
  /**
   * A regular expression for its name.
   *
   * @default - any
   */
  readonly repositoryMatch?: string;

  /**
   * A regular expression for the branch.
   *
   * @default - any
   */
  readonly branchMatch?: string;

  /**
   * A regular expression for one of its labels.
   *
   * @default - any
   */
  readonly labelMatch?: string;

  /**
   * Paths that it must have.
   *
   * @default - none
   */
  readonly pathsExist?: string[];

  /**
   * Paths that it must not have.
   *
   * @default - none
   */
  readonly pathsDoNotExist?: string[];
}

/** Props for `ArgoGenerator.scmProvider`. Give one provider. */
export interface ArgoScmProviderGeneratorProps extends ArgoPollingOptions {
  /**
   * GitHub.
   *
   * @default - another provider
   */
  readonly github?: ArgoGitHubRepositories;

  /**
   * GitLab.
   *
   * @default - another provider
   */
  readonly gitlab?: ArgoGitLabRepositories;

  /**
   * Gitea.
   *
   * @default - another provider
   */
  readonly gitea?: ArgoGiteaRepositories;

  /**
   * Bitbucket Cloud.
   *
   * @default - another provider
   */
  readonly bitbucket?: ArgoBitbucketRepositories;

  /**
   * Bitbucket Server.
   *
   * @default - another provider
   */
  readonly bitbucketServer?: ArgoBitbucketServerRepositories;

  /**
   * Azure DevOps.
   *
   * @default - another provider
   */
  readonly azureDevops?: ArgoAzureDevOpsRepositories;

  /**
   * AWS CodeCommit.
   *
   * @default - another provider
   */
  readonly awsCodeCommit?: ArgoCodeCommitRepositories;

  /**
   * A repository must pass one of these.
   *
   * @default - all pass
   */
  readonly filters?: ArgoRepositoryFilter[];

  /**
   * `ssh` or `https`, for the `url` parameter.
   *
   * @default - the provider's
   */
  readonly cloneProtocol?: string;
}

/** Conditions on a pull request, which must all hold. */
export interface ArgoPullRequestFilter {
  /**
   * A regular expression for its branch.
   *
   * @default - any
   */
  readonly branchMatch?: string;

  /**
   * A regular expression for the branch that it goes into.
   *
   * @default - any
   */
  readonly targetBranchMatch?: string;

  /**
   * A regular expression for its title.
   *
   * @default - any
   */
  readonly titleMatch?: string;
}

/** Props for `ArgoGenerator.pullRequest`. Give one provider. */
export interface ArgoPullRequestGeneratorProps extends ArgoPollingOptions {
  /**
   * GitHub.
   *
   * @default - another provider
   */
  readonly github?: ArgoGitHubPullRequests;

  /**
   * GitLab.
   *
   * @default - another provider
   */
  readonly gitlab?: ArgoGitLabPullRequests;

  /**
   * Gitea.
   *
   * @default - another provider
   */
  readonly gitea?: ArgoGiteaPullRequests;

  /**
   * Bitbucket Cloud.
   *
   * @default - another provider
   */
  readonly bitbucket?: ArgoBitbucketPullRequests;

  /**
   * Bitbucket Server.
   *
   * @default - another provider
   */
  readonly bitbucketServer?: ArgoBitbucketServerPullRequests;

  /**
   * Azure DevOps.
   *
   * @default - another provider
   */
  readonly azureDevops?: ArgoAzureDevOpsPullRequests;

  /**
   * A pull request must pass one of these.
   *
   * @default - all pass
   */
  readonly filters?: ArgoPullRequestFilter[];

  /**
   * If the repository does not exist, give no results and no error.
   *
   * @default false
   */
  readonly continueOnRepoNotFoundError?: boolean;
}

/** Props for `ArgoGenerator.clusterDecisionResource`. Give `name` or `labelSelector`. */
export interface ArgoClusterDecisionGeneratorProps extends ArgoPollingOptions {
  /** The ConfigMap that says what kind the resource is, and where its clusters are listed. */
  readonly configMapRef: string;

  /**
   * The resource's name.
   *
   * @default - `labelSelector` is used
   */
  readonly name?: string;

  /**
   * The resources' labels.
   *
   * @default - `name` is used
   */
  readonly labelSelector?: ArgoLabelSelector;
}

/** A ConfigMap in Argo CD's namespace. */
export interface ArgoConfigMapName {
  /** Its name. */
  readonly name: string;
}

/** What a generator plugin is sent. */
export interface ArgoPluginInput {
  /**
   * Any data without nulls.
   *
   * @default - none
   */
  readonly parameters?: { [key: string]: any };
}

/** Props for `ArgoGenerator.plugin`. */
export interface ArgoPluginGeneratorProps extends ArgoPollingOptions {
  /** The ConfigMap with the plugin's address and token. */
  readonly configMapRef: ArgoConfigMapName;

  /**
   * What it is sent.
   *
   * @default - nothing
   */
  readonly input?: ArgoPluginInput;
}

export const LABEL_REQUIREMENTS = listOf(
  struct<ArgoLabelRequirement>({ key: required(text), operator: required(text), values: texts }),
);
export const LABEL_SELECTOR = struct<ArgoLabelSelector>({ matchLabels: textMap, matchExpressions: LABEL_REQUIREMENTS });

type Settings<T> = Fields<Omit<T, keyof ArgoGeneratorOptions>>;

const DATA = opaque('a map', isMap);
const PATHS = listOf(struct<ArgoGitPath>({ path: required(text), exclude: flag }));
const POLLING: Settings<ArgoPollingOptions> = { values: textMap, requeueAfterSeconds: keepZero(integer) };

/** By Argo CD's name for each generator that holds no others, its own settings. */
export const GENERATOR_SETTINGS = {
  list: { elements: keepZero(listOf(DATA)), elementsYaml: text } satisfies Settings<ArgoListGeneratorProps>,
  clusters: { selector: LABEL_SELECTOR, values: textMap, flatList: flag } satisfies Settings<ArgoClusterGeneratorProps>,
  git: {
    url: named('repoURL', required(text)),
    revision: orElse('HEAD', text),
    directories: PATHS,
    files: PATHS,
    pathParamPrefix: text,
    ...POLLING,
  } satisfies Settings<ArgoGitGeneratorProps>,
  scmProvider: {
    ...REPOSITORY_PROVIDERS,
    filters: listOf(
      struct<ArgoRepositoryFilter>({
        repositoryMatch: text,
        branchMatch: text,
        labelMatch: text,
        pathsExist: texts,
        pathsDoNotExist: texts,
      }),
    ),
    cloneProtocol: text,
    ...POLLING,
  } satisfies Settings<ArgoScmProviderGeneratorProps>,
  pullRequest: {
    ...PULL_REQUEST_PROVIDERS,
    filters: listOf(struct<ArgoPullRequestFilter>({ branchMatch: text, targetBranchMatch: text, titleMatch: text })),
    continueOnRepoNotFoundError: flag,
    ...POLLING,
  } satisfies Settings<ArgoPullRequestGeneratorProps>,
  clusterDecisionResource: {
    configMapRef: required(text),
    name: text,
    labelSelector: LABEL_SELECTOR,
    ...POLLING,
  } satisfies Settings<ArgoClusterDecisionGeneratorProps>,
  plugin: {
    configMapRef: required(struct<ArgoConfigMapName>({ name: required(text) })),
    input: struct<ArgoPluginInput>({ parameters: DATA }),
    ...POLLING,
  } satisfies Settings<ArgoPluginGeneratorProps>,
} as Record<string, Record<string, Shape>>;

/** The same for all generators, given the shape of one that is inside another. */
export function withCombinations(inner: Shape): Record<string, Record<string, Shape>> {
  const generators = required(listOf(inner));
  return { ...GENERATOR_SETTINGS, matrix: { generators }, merge: { mergeKeys: required(texts), generators } };
}
