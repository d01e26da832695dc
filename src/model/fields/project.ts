import { ArgoDestination, DESTINATION } from './application';
import {
  Fields,
  flag,
  integer,
  keepZero,
  listOf,
  named,
  oneOf,
  orElse,
  required,
  since,
  Spelled,
  struct,
  text,
  texts,
} from '../../util/shape';

/** Kinds of object. Each field may be a glob. */
export interface ArgoGroupKind {
  /** The kind. */
  readonly kind: string;

  /**
   * Its API group.
   *
   * @default - the core group
   */
  readonly group?: string;
}

/** Cluster-scoped objects. Each field may be a glob. */
export interface ArgoClusterResource extends ArgoGroupKind {
  /**
   * Their name. Needs Argo CD 3.3.
   *
   * @default - any
   */
  readonly name?: string;
}

/** Objects that are not reported as orphans. Each field may be a glob. */
export interface ArgoIgnoredOrphan {
  /**
   * Their API group.
   *
   * @default - the core group
   */
  readonly group?: string;

  /**
   * Their kind.
   *
   * @default - any
   */
  readonly kind?: string;

  /**
   * Their name.
   *
   * @default - any
   */
  readonly name?: string;
}

/** Watches the project's namespaces for objects that no Application has. */
export interface ArgoOrphanedResources {
  /**
   * Show a warning on the Applications.
   *
   * @default false
   */
  readonly warn?: boolean;

  /**
   * Objects to pass over.
   *
   * @default - none
   */
  readonly ignore?: ArgoIgnoredOrphan[];
}

/** A token that was issued for a role. */
export interface ArgoRoleToken {
  /** When it was issued, in Unix seconds. */
  readonly issuedAt: number;

  /**
   * When it expires, in Unix seconds.
   *
   * @default - never
   */
  readonly expiresAt?: number;

  /**
   * Its identifier.
   *
   * @default - none
   */
  readonly id?: string;
}

/** What some people or tokens may do in a project. */
export interface ArgoProjectRole {
  /** The role's name. */
  readonly name: string;

  /**
   * What it is for.
   *
   * @default - none
   */
  readonly description?: string;

  /**
   * Rules, such as `p, proj:web:ci, applications, sync, web/shop, allow`.
   *
   * @default - none
   */
  readonly policies?: string[];

  /**
   * The single sign-on groups that have the role.
   *
   * @default - none
   */
  readonly groups?: string[];

  /**
   * Tokens that were issued for it.
   *
   * @default - none
   */
  readonly jwtTokens?: ArgoRoleToken[];
}

/** Whether a window allows syncs or denies them. */
export enum ArgoSyncWindowKind {
  /** Syncs happen only inside such windows. */
  ALLOW = 'allow',
  /** No sync happens inside it. */
  DENY = 'deny',
}

/** A recurring time in which syncs are allowed or denied. */
export interface ArgoSyncWindow {
  /** Whether it allows or denies. */
  readonly kind: ArgoSyncWindowKind;

  /** When it opens, as five cron fields. */
  readonly schedule: string;

  /** How long it stays open, such as `1h30m`. */
  readonly duration: string;

  /**
   * The schedule's time zone.
   *
   * @default "UTC"
   */
  readonly timeZone?: string;

  /**
   * Globs of the Applications that it applies to.
   *
   * @default - none
   */
  readonly applications?: string[];

  /**
   * Globs of the destination namespaces that it applies to.
   *
   * @default - none
   */
  readonly namespaces?: string[];

  /**
   * Globs of the clusters that it applies to.
   *
   * @default - none
   */
  readonly clusters?: string[];

  /**
   * Require `applications`, `namespaces` and `clusters` all to match, and not just one. Needs Argo CD 3.0.
   *
   * @default false
   */
  readonly andOperator?: boolean;

  /**
   * Let people sync by hand at any time.
   *
   * @default false
   */
  readonly manualSync?: boolean;

  /**
   * Let a sync that has begun finish. Needs Argo CD 3.5.
   *
   * @default false
   */
  readonly syncOverrun?: boolean;

  /**
   * What it is for. Needs Argo CD 3.1.
   *
   * @default - none
   */
  readonly description?: string;
}

/** The service account that syncs to some destinations. */
export interface ArgoDestinationServiceAccount {
  /** A glob of API server addresses. */
  readonly server: string;

  /** The account's name, or `namespace:name`. */
  readonly defaultServiceAccount: string;

  /**
   * A glob of destination namespaces.
   *
   * @default - no namespace
   */
  readonly namespace?: string;
}

/** A GnuPG key that commits may be signed with. */
export interface ArgoSignatureKey {
  /** The key's ID. */
  readonly keyId: string;
}

/** Repositories that a policy covers. */
export interface ArgoIntegrityRepository {
  /** A glob of their addresses. */
  readonly url: string;
}

/** Which commits must be signed, and by whom. */
export interface ArgoGpgPolicy {
  /** `none`, `head` or `strict`. */
  readonly mode: string;

  /** The IDs of the trusted keys. */
  readonly keys: string[];
}

/** How some git repositories are verified. */
export interface ArgoGitIntegrityPolicy {
  /** The repositories. */
  readonly repos: ArgoIntegrityRepository[];

  /** The signatures that they need. */
  readonly gpg: ArgoGpgPolicy;
}

/** How git repositories are verified. */
export interface ArgoGitIntegrity {
  /** One policy for each set of repositories. */
  readonly policies: ArgoGitIntegrityPolicy[];
}

/** How sources are verified. */
export interface ArgoSourceIntegrity {
  /** For git. */
  readonly git: ArgoGitIntegrity;
}

/**
 * The props of `ArgoProjectProps` that go into the spec one for one.
 * @internal
 */
export interface ProjectSettings {
  /**
   * What the project is for.
   *
   * @default - none
   */
  readonly description?: string;

  /**
   * Globs of the repositories that its Applications may use. A leading `!` denies.
   *
   * @default - none
   */
  readonly sourceRepos?: string[];

  /**
   * Where they may deploy. Each field is a glob, and a leading `!` denies.
   *
   * Unlike an Application's destination, one of these has no default cluster.
   *
   * @default - nowhere
   */
  readonly destinations?: ArgoDestination[];

  /**
   * Globs, or `/regular expressions/`, of the other namespaces that its Applications may be in.
   *
   * @default - only Argo CD's own
   */
  readonly sourceNamespaces?: string[];

  /**
   * The cluster-scoped objects that they may deploy.
   *
   * @default - none
   */
  readonly clusterResourceWhitelist?: ArgoClusterResource[];

  /**
   * Cluster-scoped objects that its Applications may not deploy.
   *
   * @default - none
   */
  readonly clusterResourceBlacklist?: ArgoClusterResource[];

  /**
   * The namespaced kinds that they may deploy.
   *
   * @default - all
   */
  readonly namespaceResourceWhitelist?: ArgoGroupKind[];

  /**
   * Namespaced kinds that its Applications may not deploy.
   *
   * @default - none
   */
  readonly namespaceResourceBlacklist?: ArgoGroupKind[];

  /**
   * Allow only clusters that are registered for this project.
   *
   * @default false
   */
  readonly permitOnlyProjectScopedClusters?: boolean;

  /**
   * The service accounts that syncs impersonate. Needs Argo CD 2.13.
   *
   * @default - none
   */
  readonly destinationServiceAccounts?: ArgoDestinationServiceAccount[];

  /**
   * Who may do what.
   *
   * @default - none
   */
  readonly roles?: ArgoProjectRole[];

  /**
   * When syncs may happen.
   *
   * @default - always
   */
  readonly syncWindows?: ArgoSyncWindow[];

  /**
   * Watch for objects that no Application has. `{}` is enough.
   *
   * @default - they are not watched for
   */
  readonly orphanedResources?: ArgoOrphanedResources;

  /**
   * The keys that commits must be signed with.
   *
   * @default - no signature is needed
   */
  readonly signatureKeys?: ArgoSignatureKey[];

  /**
   * How sources are verified. Needs Argo CD 3.5.
   *
   * @default - they are not
   */
  readonly sourceIntegrity?: ArgoSourceIntegrity;
}

interface RoleSpec extends Omit<ArgoProjectRole, 'jwtTokens'> {
  jwtTokens?: Spelled<ArgoRoleToken, { issuedAt: 'iat'; expiresAt: 'exp' }>[];
}

export interface ProjectSpec extends Spelled<Omit<ProjectSettings, 'roles' | 'signatureKeys'>> {
  roles?: RoleSpec[];
  signatureKeys?: Spelled<ArgoSignatureKey, { keyId: 'keyID' }>[];
}

const GROUP_KIND: Fields<ArgoGroupKind> = { group: orElse('', text), kind: required(text) };
const CLUSTER_RESOURCES = listOf(struct<ArgoClusterResource>({ ...GROUP_KIND, name: since('3.3', text) }));

export const ROLE = struct<ArgoProjectRole>({
  name: required(text),
  description: text,
  policies: texts,
  groups: texts,
  jwtTokens: listOf(
    struct<ArgoRoleToken>({ issuedAt: named('iat', required(integer)), expiresAt: named('exp', integer), id: text }),
  ),
});

export const SYNC_WINDOW = struct<ArgoSyncWindow>({
  kind: required(oneOf('ArgoSyncWindowKind', ArgoSyncWindowKind)),
  schedule: required(text),
  duration: required(text),
  timeZone: text,
  applications: texts,
  namespaces: texts,
  clusters: texts,
  andOperator: since('3.0', flag),
  manualSync: flag,
  syncOverrun: since('3.5', flag),
  description: since('3.1', text),
});

const INTEGRITY_POLICY = struct<ArgoGitIntegrityPolicy>({
  repos: required(listOf(struct<ArgoIntegrityRepository>({ url: required(text) }))),
  gpg: required(struct<ArgoGpgPolicy>({ mode: required(text), keys: required(texts) })),
});

const GIT_INTEGRITY = struct<ArgoGitIntegrity>({ policies: required(listOf(INTEGRITY_POLICY)) });

const SERVICE_ACCOUNT = struct<ArgoDestinationServiceAccount>({
  server: required(text),
  namespace: text,
  defaultServiceAccount: required(text),
});

export const PROJECT_SETTINGS: Fields<ProjectSettings> = {
  description: text,
  sourceRepos: texts,
  destinations: listOf(DESTINATION),
  sourceNamespaces: texts,
  clusterResourceWhitelist: CLUSTER_RESOURCES,
  clusterResourceBlacklist: CLUSTER_RESOURCES,
  // Argo CD reads an empty list as "no kind", and none as "every kind".
  namespaceResourceWhitelist: keepZero(listOf(struct(GROUP_KIND))),
  namespaceResourceBlacklist: listOf(struct(GROUP_KIND)),
  permitOnlyProjectScopedClusters: flag,
  destinationServiceAccounts: since('2.13', listOf(SERVICE_ACCOUNT)),
  roles: listOf(ROLE),
  syncWindows: listOf(SYNC_WINDOW),
  orphanedResources: keepZero(
    struct<ArgoOrphanedResources>({
      warn: keepZero(flag),
      ignore: listOf(struct<ArgoIgnoredOrphan>({ group: text, kind: text, name: text })),
    }),
  ),
  signatureKeys: listOf(struct<ArgoSignatureKey>({ keyId: named('keyID', required(text)) })),
  sourceIntegrity: since('3.5', struct<ArgoSourceIntegrity>({ git: required(GIT_INTEGRITY) })),
};

export const PROJECT_SPEC = struct(PROJECT_SETTINGS);
