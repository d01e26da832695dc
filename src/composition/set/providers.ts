/** The settings of the hosting services that the SCM provider and pull request generators ask. */
import { Fields, flag, keepZero, listOf, named, required, struct, text, texts } from '../../util/shape';

/** A key of a Secret in the set's namespace. */
export interface ArgoSecretKey {
  /** The Secret. */
  readonly secretName: string;

  /** The key. */
  readonly key: string;
}

/** A key of a ConfigMap in the set's namespace. */
export interface ArgoConfigMapKey {
  /** The ConfigMap. */
  readonly configMapName: string;

  /** The key. */
  readonly key: string;
}

/** A user and a password. */
export interface ArgoBasicAuth {
  /** The user. */
  readonly username: string;

  /** The password. */
  readonly passwordRef: ArgoSecretKey;
}

/** A bearer token. */
export interface ArgoBearerToken {
  /** The token. */
  readonly tokenRef: ArgoSecretKey;
}

/** How to reach GitHub. */
export interface ArgoGitHubAccess {
  /**
   * The API's address.
   *
   * @default - github.com
   */
  readonly api?: string;

  /**
   * A token.
   *
   * @default - none
   */
  readonly tokenRef?: ArgoSecretKey;

  /**
   * A Secret with a GitHub App's credentials.
   *
   * @default - none
   */
  readonly appSecretName?: string;
}

/** How to reach GitLab. */
export interface ArgoGitLabAccess {
  /**
   * The API's address.
   *
   * @default - gitlab.com
   */
  readonly api?: string;

  /**
   * A token.
   *
   * @default - none
   */
  readonly tokenRef?: ArgoSecretKey;

  /**
   * Certificates to trust.
   *
   * @default - the system's
   */
  readonly caRef?: ArgoConfigMapKey;

  /**
   * Accept any certificate.
   *
   * @default false
   */
  readonly insecure?: boolean;
}

/** How to reach an owner on Gitea. */
export interface ArgoGiteaAccess {
  /** The API's address. */
  readonly api: string;

  /** The organization or user. */
  readonly owner: string;

  /**
   * A token.
   *
   * @default - none
   */
  readonly tokenRef?: ArgoSecretKey;

  /**
   * Accept any certificate.
   *
   * @default false
   */
  readonly insecure?: boolean;
}

/** How to reach a project on Bitbucket Server. */
export interface ArgoBitbucketServerAccess {
  /** The API's address. */
  readonly api: string;

  /** The project's key. */
  readonly project: string;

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

  /**
   * Certificates to trust.
   *
   * @default - the system's
   */
  readonly caRef?: ArgoConfigMapKey;

  /**
   * Accept any certificate.
   *
   * @default false
   */
  readonly insecure?: boolean;
}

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

const name = required(text);
const secret = struct<ArgoSecretKey>({ secretName: name, key: name });
const caRef = struct<ArgoConfigMapKey>({ configMapName: name, key: name });
const logins = {
  basicAuth: struct<ArgoBasicAuth>({ username: name, passwordRef: required(secret) }),
  bearerToken: struct<ArgoBearerToken>({ tokenRef: required(secret) }),
};
const GITHUB: Fields<ArgoGitHubAccess> = { api: text, tokenRef: secret, appSecretName: text };
const GITLAB: Fields<ArgoGitLabAccess> = { api: text, tokenRef: secret, caRef, insecure: flag };
const GITEA: Fields<ArgoGiteaAccess> = { api: name, owner: name, tokenRef: secret, insecure: flag };
const BITBUCKET_SERVER: Fields<ArgoBitbucketServerAccess> = {
  api: name,
  project: name,
  ...logins,
  caRef,
  insecure: flag,
};

export const REPOSITORY_PROVIDERS = {
  github: struct<ArgoGitHubRepositories>({
    ...GITHUB,
    organization: name,
    allBranches: flag,
    excludeArchivedRepos: flag,
  }),
  gitlab: struct<ArgoGitLabRepositories>({
    ...GITLAB,
    group: name,
    allBranches: flag,
    includeSubgroups: flag,
    includeSharedProjects: keepZero(flag),
    includeArchivedRepos: flag,
    topic: text,
  }),
  gitea: struct<ArgoGiteaRepositories>({ ...GITEA, allBranches: flag, excludeArchivedRepos: flag }),
  bitbucketServer: struct<ArgoBitbucketServerRepositories>({ ...BITBUCKET_SERVER, allBranches: flag }),
  bitbucket: struct<ArgoBitbucketRepositories>({
    owner: name,
    user: name,
    appPasswordRef: required(secret),
    allBranches: flag,
  }),
  azureDevops: named(
    'azureDevOps',
    struct<ArgoAzureDevOpsRepositories>({
      organization: name,
      teamProject: name,
      accessTokenRef: required(secret),
      api: text,
      allBranches: flag,
    }),
  ),
  awsCodeCommit: keepZero(
    struct<ArgoCodeCommitRepositories>({
      region: text,
      role: text,
      tagFilters: listOf(struct<ArgoTagFilter>({ key: name, value: text })),
      allBranches: flag,
    }),
  ),
};

export const PULL_REQUEST_PROVIDERS = {
  github: struct<ArgoGitHubPullRequests>({ ...GITHUB, owner: name, repo: name, labels: texts }),
  gitlab: struct<ArgoGitLabPullRequests>({ ...GITLAB, project: name, labels: texts, pullRequestState: text }),
  gitea: struct<ArgoGiteaPullRequests>({ ...GITEA, repo: name, labels: texts }),
  bitbucketServer: struct<ArgoBitbucketServerPullRequests>({ ...BITBUCKET_SERVER, repo: name }),
  bitbucket: struct<ArgoBitbucketPullRequests>({ owner: name, repo: name, api: text, ...logins }),
  azureDevops: named(
    'azuredevops',
    struct<ArgoAzureDevOpsPullRequests>({
      organization: name,
      project: name,
      repo: name,
      api: text,
      tokenRef: secret,
      labels: texts,
    }),
  ),
};
