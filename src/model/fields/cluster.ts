import { IArgoProject, PROJECT_REFERENCE } from './project-reference';
import { ArgoSecretValue, secret, textOrSecret } from './secret-value';
import { isMap } from '../../util/json';
import {
  expecting,
  Fields,
  flag,
  integer,
  keepZero,
  mapOf,
  named,
  opaque,
  required,
  since,
  struct,
  text,
  texts,
} from '../../util/shape';

/** How to verify a cluster, and a certificate to log in with. Give each as PEM, or as the base64 of a kubeconfig. */
export interface ArgoTlsClientConfig {
  /**
   * The certificates of the cluster's authority.
   *
   * @default - those that the system trusts
   */
  readonly caData?: string | ArgoSecretValue;

  /**
   * A client certificate.
   *
   * @default - none
   */
  readonly certData?: string | ArgoSecretValue;

  /**
   * That certificate's key.
   *
   * @default - none
   */
  readonly keyData?: ArgoSecretValue;

  /**
   * The name that the cluster's certificate must have.
   *
   * @default - the host of `server`
   */
  readonly serverName?: string;

  /**
   * Do not verify the cluster's certificate.
   *
   * @default false
   */
  readonly insecure?: boolean;
}

/** How to log in to an EKS cluster with Argo CD's own AWS identity. */
export interface ArgoAwsAuthConfig {
  /** The cluster's name in EKS. */
  readonly clusterName: string;

  /**
   * A role to assume.
   *
   * @default - none
   */
  readonly roleArn?: string;

  /**
   * A profile of the AWS configuration. Needs Argo CD 2.11.
   *
   * @default - none
   */
  readonly profile?: string;
}

/** A program in Argo CD's image that gives it a token. */
export interface ArgoExecProviderConfig {
  /** The program, such as `argocd-k8s-auth`. */
  readonly command: string;

  /** The version of its answer, such as `client.authentication.k8s.io/v1beta1`. */
  readonly apiVersion: string;

  /**
   * Its arguments.
   *
   * @default - none
   */
  readonly args?: string[];

  /**
   * Environment variables that hold no secret.
   *
   * @default - none
   */
  readonly env?: { [name: string]: string };

  /**
   * Environment variables that hold one.
   *
   * @default - none
   */
  readonly secretEnv?: { [name: string]: ArgoSecretValue };

  /**
   * What to say if the program is missing.
   *
   * @default - nothing
   */
  readonly installHint?: string;

  /**
   * Tell the program about the cluster, in `KUBERNETES_EXEC_INFO`. Needs Argo CD 3.5.
   *
   * @default false
   */
  readonly provideClusterInfo?: boolean;

  /**
   * More to tell it there. Needs Argo CD 3.5.
   *
   * @default - nothing
   */
  readonly config?: { [key: string]: any };
}

/**
 * The fields of the JSON in a cluster's `config`.
 * @internal
 */
export interface ClusterConfig {
  /**
   * A token, such as a service account's.
   *
   * @default - none
   */
  readonly bearerToken?: ArgoSecretValue;

  /**
   * The user that goes with `password`.
   *
   * @default - none
   */
  readonly username?: string | ArgoSecretValue;

  /**
   * A password, for basic authentication.
   *
   * @default - none
   */
  readonly password?: ArgoSecretValue;

  /**
   * Certificates.
   *
   * @default - the system's authorities, and no client certificate
   */
  readonly tlsClientConfig?: ArgoTlsClientConfig;

  /**
   * Log in through AWS.
   *
   * @default - none
   */
  readonly awsAuthConfig?: ArgoAwsAuthConfig;

  /**
   * Log in through a program.
   *
   * @default - none
   */
  readonly execProviderConfig?: ArgoExecProviderConfig;

  /**
   * The address of a proxy. Give an `ArgoSecretValue` if it holds a password. Needs Argo CD 2.14.
   *
   * @default - none
   */
  readonly proxyUrl?: string | ArgoSecretValue;

  /**
   * Do not ask the cluster for compressed answers. Needs Argo CD 2.14.
   *
   * @default false
   */
  readonly disableCompression?: boolean;
}

/**
 * The other fields of a cluster's Secret.
 * @internal
 */
export interface ClusterSettings {
  /** The address of the cluster's API server. Argo CD's own is `https://kubernetes.default.svc`. */
  readonly server: string;

  /**
   * Its name in Argo CD, as destinations and the cluster generator use it.
   *
   * @default - the object's name
   */
  readonly name?: string;

  /**
   * The only namespaces that Argo CD manages there.
   *
   * @default - all
   */
  readonly namespaces?: string[];

  /**
   * Manage cluster-scoped objects too, although `namespaces` is given.
   *
   * @default false
   */
  readonly clusterResources?: boolean;

  /**
   * A project that allows the cluster without a line in `destinations`.
   *
   * @default - none
   */
  readonly project?: IArgoProject;

  /**
   * The shard of the application controller that manages it.
   *
   * @default - Argo CD chooses
   */
  readonly shard?: number;
}

const TLS_CLIENT_CONFIG = struct<ArgoTlsClientConfig>({
  caData: textOrSecret,
  certData: textOrSecret,
  keyData: secret,
  serverName: text,
  insecure: flag,
});

const AWS_AUTH_CONFIG = struct<ArgoAwsAuthConfig>({
  clusterName: required(text),
  roleArn: named('roleARN', text),
  profile: since('2.11', text),
});

const EXEC_PROVIDER_CONFIG = struct<ArgoExecProviderConfig>({
  command: required(text),
  apiVersion: required(text),
  args: texts,
  env: mapOf(expecting('a string; a secret goes in secretEnv', text)),
  secretEnv: mapOf(secret),
  installHint: text,
  provideClusterInfo: since('3.5', flag),
  config: since('3.5', opaque('a map', isMap)),
});

export const CLUSTER_CONFIG: Fields<ClusterConfig> = {
  bearerToken: secret,
  username: textOrSecret,
  password: secret,
  tlsClientConfig: TLS_CLIENT_CONFIG,
  awsAuthConfig: AWS_AUTH_CONFIG,
  execProviderConfig: EXEC_PROVIDER_CONFIG,
  proxyUrl: since('2.14', textOrSecret),
  disableCompression: since('2.14', flag),
};

export const CLUSTER_SETTINGS: Fields<ClusterSettings> = {
  server: required(text),
  name: text,
  namespaces: texts,
  clusterResources: flag,
  project: PROJECT_REFERENCE,
  shard: keepZero(integer),
};

/** The fields of `tlsClientConfig` that Argo CD reads as base64. */
export const CERTIFICATE_FIELDS = ['caData', 'certData', 'keyData'];

export const CLUSTER_CONFIG_JSON = struct(CLUSTER_CONFIG);
export const CLUSTER_DATA = struct({ ...CLUSTER_SETTINGS, config: text });
