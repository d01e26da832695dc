/** How the SCM provider and pull request generators reach a hosting service. */
import { Fields, flag, required, since, struct, text } from '../../util/shape';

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

export const SECRET_KEY = struct<ArgoSecretKey>({ secretName: required(text), key: required(text) });
export const BASIC_AUTH = struct<ArgoBasicAuth>({ username: required(text), passwordRef: required(SECRET_KEY) });
export const BEARER_TOKEN = struct<ArgoBearerToken>({ tokenRef: required(SECRET_KEY) });
const CONFIG_MAP_KEY = struct<ArgoConfigMapKey>({ configMapName: required(text), key: required(text) });

export const GITHUB: Fields<ArgoGitHubAccess> = { api: text, tokenRef: SECRET_KEY, appSecretName: text };

export const GITLAB: Fields<ArgoGitLabAccess> = {
  api: text,
  tokenRef: SECRET_KEY,
  caRef: since('2.13', CONFIG_MAP_KEY),
  insecure: since('2.8', flag),
};

export const GITEA: Fields<ArgoGiteaAccess> = {
  api: required(text),
  owner: required(text),
  tokenRef: SECRET_KEY,
  insecure: flag,
};

export const BITBUCKET_SERVER: Fields<ArgoBitbucketServerAccess> = {
  api: required(text),
  project: required(text),
  basicAuth: BASIC_AUTH,
  bearerToken: since('2.13', BEARER_TOKEN),
  caRef: since('2.13', CONFIG_MAP_KEY),
  insecure: since('2.13', flag),
};
