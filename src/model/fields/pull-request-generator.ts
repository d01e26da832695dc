/** The pull request generator, and the hosting services that it asks. */
import { POLLING, PollingSettings } from './generators';
import {
  ArgoBasicAuth,
  ArgoBearerToken,
  ArgoBitbucketServerAccess,
  ArgoGiteaAccess,
  ArgoGitHubAccess,
  ArgoGitLabAccess,
  ArgoSecretKey,
  BASIC_AUTH,
  BEARER_TOKEN,
  BITBUCKET_SERVER,
  GITEA,
  GITHUB,
  GITLAB,
  SECRET_KEY,
} from './provider-access';
import { Fields, flag, listOf, named, required, since, struct, text, textMap, texts } from '../../util/shape';

/** The pull requests of a repository on GitHub. */
export interface ArgoGitHubPullRequests extends ArgoGitHubAccess {
  /** The organization or user. */
  readonly owner: string;

  /** The repository. */
  readonly repo: string;

  /**
   * Labels that they must have.
   *
   * @default - none
   */
  readonly labels?: string[];
}

/** The merge requests of a project on GitLab. */
export interface ArgoGitLabPullRequests extends ArgoGitLabAccess {
  /** The project's ID. */
  readonly project: string;

  /**
   * Labels that they must have.
   *
   * @default - none
   */
  readonly labels?: string[];

  /**
   * `opened`, `closed`, `merged` or `locked`.
   *
   * @default - any
   */
  readonly pullRequestState?: string;
}

/** The pull requests of a repository on Gitea. */
export interface ArgoGiteaPullRequests extends ArgoGiteaAccess {
  /** The repository. */
  readonly repo: string;

  /**
   * Labels that they must have.
   *
   * @default - none
   */
  readonly labels?: string[];
}

/** The pull requests of a repository on Bitbucket Server. */
export interface ArgoBitbucketServerPullRequests extends ArgoBitbucketServerAccess {
  /** The repository. */
  readonly repo: string;
}

/** The pull requests of a repository on Bitbucket Cloud. */
export interface ArgoBitbucketPullRequests {
  /** The workspace. */
  readonly owner: string;

  /** The repository. */
  readonly repo: string;

  /**
   * The API's address.
   *
   * @default - bitbucket.org
   */
  readonly api?: string;

  /**
   * A user and a password.
   *
   * @default - none
   */
  readonly basicAuth?: ArgoBasicAuth;

  /**
   * A token.
   *
   * @default - none
   */
  readonly bearerToken?: ArgoBearerToken;
}

/** The pull requests of a repository on Azure DevOps. */
export interface ArgoAzureDevOpsPullRequests {
  /** The organization. */
  readonly organization: string;

  /** The project. */
  readonly project: string;

  /** The repository. */
  readonly repo: string;

  /**
   * The API's address.
   *
   * @default - dev.azure.com
   */
  readonly api?: string;

  /**
   * A token.
   *
   * @default - none
   */
  readonly tokenRef?: ArgoSecretKey;

  /**
   * Labels that they must have.
   *
   * @default - none
   */
  readonly labels?: string[];
}

const BITBUCKET = struct<ArgoBitbucketPullRequests>({
  owner: required(text),
  repo: required(text),
  api: text,
  basicAuth: BASIC_AUTH,
  bearerToken: BEARER_TOKEN,
});

const AZURE_DEVOPS = struct<ArgoAzureDevOpsPullRequests>({
  organization: required(text),
  project: required(text),
  repo: required(text),
  api: text,
  tokenRef: SECRET_KEY,
  labels: texts,
});

export const PULL_REQUEST_PROVIDERS = {
  github: struct<ArgoGitHubPullRequests>({ ...GITHUB, owner: required(text), repo: required(text), labels: texts }),
  gitlab: struct<ArgoGitLabPullRequests>({ ...GITLAB, project: required(text), labels: texts, pullRequestState: text }),
  gitea: struct<ArgoGiteaPullRequests>({ ...GITEA, repo: required(text), labels: since('3.1', texts) }),
  bitbucketServer: struct<ArgoBitbucketServerPullRequests>({ ...BITBUCKET_SERVER, repo: required(text) }),
  bitbucket: since('2.8', BITBUCKET),
  azureDevops: named('azuredevops', since('2.8', AZURE_DEVOPS)),
};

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

/**
 * The props of `ArgoPullRequestGeneratorProps` that go into the generator one for one.
 * @internal
 */
export interface PullRequestSettings {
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

const FILTER = struct<ArgoPullRequestFilter>({
  branchMatch: text,
  targetBranchMatch: since('2.8', text),
  titleMatch: since('3.2', text),
});

export const PULL_REQUEST_GENERATOR: Fields<PullRequestSettings & PollingSettings> = {
  ...PULL_REQUEST_PROVIDERS,
  filters: listOf(FILTER),
  continueOnRepoNotFoundError: since('3.2', flag),
  ...POLLING,
  values: since('3.0', textMap),
};
