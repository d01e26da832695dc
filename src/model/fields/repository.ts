import { IArgoProject, PROJECT_REFERENCE } from './project-reference';
import { ArgoSecretValue, secret, textOrSecret } from './secret-value';
import { Fields, flag, integer, named, oneOf, required, since, struct, text } from '../../util/shape';

/** What a repository holds. */
export enum ArgoRepositoryType {
  /** A git repository. */
  GIT = 'git',
  /** Helm charts: an HTTP repository, or an OCI registry as `HelmChart.fromOci` names it. */
  HELM = 'helm',
  /** One `oci://` artifact, as `HelmChart.fromOciArtifact` names it. Needs Argo CD 3.1. */
  OCI = 'oci',
}

/**
 * What a repository and the credentials for many share.
 * @internal
 */
export interface AccessSettings {
  /**
   * What it holds.
   *
   * @default ArgoRepositoryType.GIT
   */
  readonly type?: ArgoRepositoryType;

  /**
   * The user that goes with `password`.
   *
   * @default - none
   */
  readonly username?: string | ArgoSecretValue;

  /**
   * A password or an access token.
   *
   * @default - none
   */
  readonly password?: ArgoSecretValue;

  /**
   * A token that git sends as a bearer token, as Bitbucket Data Center wants. Needs Argo CD 3.0.
   *
   * @default - none
   */
  readonly bearerToken?: ArgoSecretValue;

  /**
   * A private key, for an SSH address.
   *
   * @default - none
   */
  readonly sshPrivateKey?: ArgoSecretValue;

  /**
   * A client certificate, as PEM.
   *
   * @default - none
   */
  readonly tlsClientCertData?: string | ArgoSecretValue;

  /**
   * That certificate's key, as PEM.
   *
   * @default - none
   */
  readonly tlsClientCertKey?: ArgoSecretValue;

  /**
   * A GitHub App's id.
   *
   * @default - none
   */
  readonly githubAppId?: number;

  /**
   * The id of that App's installation.
   *
   * @default - none
   */
  readonly githubAppInstallationId?: number;

  /**
   * That App's private key.
   *
   * @default - none
   */
  readonly githubAppPrivateKey?: ArgoSecretValue;

  /**
   * The API of a GitHub Enterprise server.
   *
   * @default - that of github.com
   */
  readonly githubAppEnterpriseBaseUrl?: string;

  /**
   * A Google Cloud service account's key, as JSON.
   *
   * @default - none
   */
  readonly gcpServiceAccountKey?: ArgoSecretValue;

  /**
   * Log in with Argo CD's Azure workload identity. Needs Argo CD 3.0.
   *
   * @default false
   */
  readonly useAzureWorkloadIdentity?: boolean;

  /**
   * An Azure service principal's client id. Needs Argo CD 3.5.
   *
   * @default - none
   */
  readonly azureServicePrincipalClientId?: string;

  /**
   * That principal's tenant. Needs Argo CD 3.5.
   *
   * @default - none
   */
  readonly azureServicePrincipalTenantId?: string;

  /**
   * That principal's secret. Needs Argo CD 3.5.
   *
   * @default - none
   */
  readonly azureServicePrincipalClientSecret?: ArgoSecretValue;

  /**
   * Where that principal logs in. Needs Argo CD 3.5.
   *
   * @default - Azure's public cloud
   */
  readonly azureActiveDirectoryEndpoint?: string;

  /**
   * Send the password at once, and try no other way to log in.
   *
   * @default false
   */
  readonly forceHttpBasicAuth?: boolean;

  /**
   * The Helm repository is an OCI registry.
   *
   * @default - true for the type `HELM`, if `url` has no scheme or starts with `oci://`
   */
  readonly enableOci?: boolean;

  /**
   * Reach an OCI registry by plain HTTP. Needs Argo CD 3.1.
   *
   * @default false
   */
  readonly insecureOciForceHttp?: boolean;

  /**
   * The address of a proxy. Give an `ArgoSecretValue` if it holds a password.
   *
   * @default - none
   */
  readonly proxy?: string | ArgoSecretValue;

  /**
   * Hosts that are reached without the proxy, separated by commas. Needs Argo CD 2.13.
   *
   * @default - none
   */
  readonly noProxy?: string;
}

/**
 * The fields of a repository's Secret.
 * @internal
 */
export interface RepositorySettings extends AccessSettings {
  /** The address, as sources give it. */
  readonly url: string;

  /**
   * Its name in the UI, and the alias by which a chart's dependencies can name it.
   *
   * @default - none for git, else the object's name
   */
  readonly name?: string;

  /**
   * The only project that may use it. That project then allows it without a line in `sourceRepos`.
   *
   * @default - every project that allows it
   */
  readonly project?: IArgoProject;

  /**
   * Do not verify the server's certificate or SSH host key.
   *
   * @default false
   */
  readonly insecure?: boolean;

  /**
   * The older name of `insecure`.
   *
   * @default false
   */
  readonly insecureIgnoreHostKey?: boolean;

  /**
   * Fetch the files of Git LFS.
   *
   * @default false
   */
  readonly enableLfs?: boolean;

  /**
   * How many commits to fetch. Needs Argo CD 3.3.
   *
   * @default - all
   */
  readonly depth?: number;

  /**
   * On a webhook, do not carry unchanged Applications' cached manifests over to the new commit. Needs Argo CD 3.5.
   *
   * @default false
   */
  readonly webhookManifestCacheWarmDisabled?: boolean;
}

/**
 * The fields of a Secret with credentials for many repositories.
 * @internal
 */
export interface CredentialsSettings extends AccessSettings {
  /** What the repositories' addresses start with. End it in `/`, or `/team` would also match `/team-b`. */
  readonly url: string;
}

const ACCESS_SETTINGS: Fields<AccessSettings> = {
  type: oneOf('ArgoRepositoryType', ArgoRepositoryType),
  username: textOrSecret,
  password: secret,
  bearerToken: since('3.0', secret),
  sshPrivateKey: secret,
  tlsClientCertData: textOrSecret,
  tlsClientCertKey: secret,
  githubAppId: named('githubAppID', integer),
  githubAppInstallationId: named('githubAppInstallationID', integer),
  githubAppPrivateKey: secret,
  githubAppEnterpriseBaseUrl: text,
  gcpServiceAccountKey: secret,
  useAzureWorkloadIdentity: since('3.0', flag),
  azureServicePrincipalClientId: since('3.5', text),
  azureServicePrincipalTenantId: since('3.5', text),
  azureServicePrincipalClientSecret: since('3.5', secret),
  azureActiveDirectoryEndpoint: since('3.5', text),
  forceHttpBasicAuth: flag,
  enableOci: named('enableOCI', flag),
  insecureOciForceHttp: named('insecureOCIForceHttp', since('3.1', flag)),
  proxy: textOrSecret,
  noProxy: since('2.13', text),
};

export const REPOSITORY_SETTINGS: Fields<RepositorySettings> = {
  ...ACCESS_SETTINGS,
  url: required(text),
  name: text,
  project: PROJECT_REFERENCE,
  insecure: flag,
  insecureIgnoreHostKey: flag,
  enableLfs: flag,
  depth: since('3.3', integer),
  webhookManifestCacheWarmDisabled: since('3.5', flag),
};

export const CREDENTIALS_SETTINGS: Fields<CredentialsSettings> = {
  ...ACCESS_SETTINGS,
  url: required(text),
  // Argo CD spells these two in another way than for a repository.
  azureServicePrincipalClientId: named('azureServicePrincipalClientID', ACCESS_SETTINGS.azureServicePrincipalClientId),
  azureServicePrincipalTenantId: named('azureServicePrincipalTenantID', ACCESS_SETTINGS.azureServicePrincipalTenantId),
};

export const REPOSITORY_DATA = struct(REPOSITORY_SETTINGS);
export const CREDENTIALS_DATA = struct(CREDENTIALS_SETTINGS);
