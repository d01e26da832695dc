/** The SCM provider generator, and the hosting services that it asks. */
import { POLLING, PollingSettings } from './generators';
import {
  ArgoBitbucketServerAccess,
  ArgoGiteaAccess,
  ArgoGitHubAccess,
  ArgoGitLabAccess,
  ArgoSecretKey,
  BITBUCKET_SERVER,
  GITEA,
  GITHUB,
  GITLAB,
  SECRET_KEY,
} from './provider-access';
import { Fields, flag, keepZero, listOf, named, required, since, struct, text, textMap, texts } from '../../util/shape';

/** The repositories of a GitHub organization. */
export interface ArgoGitHubRepositories extends ArgoGitHubAccess {
  /** The organization. */
  readonly organization: string;

  /**
   * Every branch, and not only the default one.
   *
   * @default false
   */
  readonly allBranches?: boolean;

  /**
   * Leave out archived repositories.
   *
   * @default false
   */
  readonly excludeArchivedRepos?: boolean;
}

/** The repositories of a GitLab group. */
export interface ArgoGitLabRepositories extends ArgoGitLabAccess {
  /** The group's ID or path. */
  readonly group: string;

  /**
   * Every branch, and not only the default one.
   *
   * @default false
   */
  readonly allBranches?: boolean;

  /**
   * Include the repositories of its subgroups.
   *
   * @default false
   */
  readonly includeSubgroups?: boolean;

  /**
   * Include repositories that are shared with the group.
   *
   * @default true
   */
  readonly includeSharedProjects?: boolean;

  /**
   * Include archived repositories.
   *
   * @default false
   */
  readonly includeArchivedRepos?: boolean;

  /**
   * Only repositories with this topic.
   *
   * @default - any
   */
  readonly topic?: string;
}

/** The repositories of an owner on Gitea. */
export interface ArgoGiteaRepositories extends ArgoGiteaAccess {
  /**
   * Every branch, and not only the default one.
   *
   * @default false
   */
  readonly allBranches?: boolean;

  /**
   * Leave out archived repositories.
   *
   * @default false
   */
  readonly excludeArchivedRepos?: boolean;
}

/** The repositories of a project on Bitbucket Server. */
export interface ArgoBitbucketServerRepositories extends ArgoBitbucketServerAccess {
  /**
   * Every branch, and not only the default one.
   *
   * @default false
   */
  readonly allBranches?: boolean;
}

/** The repositories of a workspace on Bitbucket Cloud. */
export interface ArgoBitbucketRepositories {
  /** The workspace. */
  readonly owner: string;

  /** The user. */
  readonly user: string;

  /** The app password of `user`. */
  readonly appPasswordRef: ArgoSecretKey;

  /**
   * Every branch, and not only the default one.
   *
   * @default false
   */
  readonly allBranches?: boolean;
}

/** The repositories of a project on Azure DevOps. */
export interface ArgoAzureDevOpsRepositories {
  /** The organization. */
  readonly organization: string;

  /** The project. */
  readonly teamProject: string;

  /** A token. */
  readonly accessTokenRef: ArgoSecretKey;

  /**
   * The API's address.
   *
   * @default - dev.azure.com
   */
  readonly api?: string;

  /**
   * Every branch, and not only the default one.
   *
   * @default false
   */
  readonly allBranches?: boolean;
}

/** An AWS tag that a repository must have. */
export interface ArgoTagFilter {
  /** Its key. */
  readonly key: string;

  /**
   * Its value.
   *
   * @default - any
   */
  readonly value?: string;
}

/** The repositories of an account on AWS CodeCommit. */
export interface ArgoCodeCommitRepositories {
  /**
   * The region.
   *
   * @default - the controller's
   */
  readonly region?: string;

  /**
   * A role to assume.
   *
   * @default - the controller's own
   */
  readonly role?: string;

  /**
   * Tags that they must have.
   *
   * @default - none
   */
  readonly tagFilters?: ArgoTagFilter[];

  /**
   * Every branch, and not only the default one.
   *
   * @default false
   */
  readonly allBranches?: boolean;
}

const AZURE_DEVOPS = struct<ArgoAzureDevOpsRepositories>({
  organization: required(text),
  teamProject: required(text),
  accessTokenRef: required(SECRET_KEY),
  api: text,
  allBranches: flag,
});

const CODE_COMMIT = struct<ArgoCodeCommitRepositories>({
  region: text,
  role: text,
  tagFilters: listOf(struct<ArgoTagFilter>({ key: required(text), value: text })),
  allBranches: flag,
});

export const REPOSITORY_PROVIDERS = {
  github: struct<ArgoGitHubRepositories>({
    ...GITHUB,
    organization: required(text),
    allBranches: flag,
    excludeArchivedRepos: since('3.5', flag),
  }),
  gitlab: struct<ArgoGitLabRepositories>({
    ...GITLAB,
    group: required(text),
    allBranches: flag,
    includeSubgroups: flag,
    includeSharedProjects: since('2.9', keepZero(flag)),
    includeArchivedRepos: since('3.5', flag),
    topic: since('2.9', text),
  }),
  gitea: struct<ArgoGiteaRepositories>({ ...GITEA, allBranches: flag, excludeArchivedRepos: since('3.5', flag) }),
  bitbucketServer: struct<ArgoBitbucketServerRepositories>({ ...BITBUCKET_SERVER, allBranches: flag }),
  bitbucket: struct<ArgoBitbucketRepositories>({
    owner: required(text),
    user: required(text),
    appPasswordRef: required(SECRET_KEY),
    allBranches: flag,
  }),
  azureDevops: named('azureDevOps', AZURE_DEVOPS),
  awsCodeCommit: since('2.8', keepZero(CODE_COMMIT)),
};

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

/**
 * The props of `ArgoScmProviderGeneratorProps` that go into the generator one for one.
 * @internal
 */
export interface ScmProviderSettings {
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

const FILTER = struct<ArgoRepositoryFilter>({
  repositoryMatch: text,
  branchMatch: text,
  labelMatch: text,
  pathsExist: texts,
  pathsDoNotExist: texts,
});

export const SCM_PROVIDER_GENERATOR: Fields<ScmProviderSettings & PollingSettings> = {
  ...REPOSITORY_PROVIDERS,
  filters: listOf(FILTER),
  cloneProtocol: text,
  ...POLLING,
  values: since('2.8', textMap),
};
