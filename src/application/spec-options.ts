import { ArgoSyncPolicy, SYNC_POLICY } from './sync-policy';
import { Fields, flag, integer, listOf, oneOf, opaque, required, struct, text, textMap, texts } from '../util/shape';

/** An AppProject, defined here or elsewhere. */
export interface IArgoProject {
  /** The project's name. */
  readonly name: string;
}

/** A cluster and a namespace. Give `server` or `name`, or neither for Argo CD's own cluster. */
export interface ArgoDestination {
  /**
   * The namespace of objects that name none.
   *
   * @default - none
   */
  readonly namespace?: string;

  /**
   * The address of the cluster's API server.
   *
   * @default - Argo CD's own cluster, unless `name` is given
   */
  readonly server?: string;

  /**
   * The name under which Argo CD knows the cluster.
   *
   * @default - `server` is used
   */
  readonly name?: string;
}

/** Fields that may differ between the source and the cluster. */
export interface ArgoIgnoreDifference {
  /** The objects' kind, or `*`. */
  readonly kind: string;

  /**
   * Their API group, or `*`.
   *
   * @default - the core group
   */
  readonly group?: string;

  /**
   * One object's name.
   *
   * @default - all
   */
  readonly name?: string;

  /**
   * Their namespace.
   *
   * @default - all
   */
  readonly namespace?: string;

  /**
   * Fields, such as `/spec/replicas`.
   *
   * @default - none
   */
  readonly jsonPointers?: string[];

  /**
   * Fields, as jq paths.
   *
   * @default - none
   */
  readonly jqPathExpressions?: string[];

  /**
   * All fields that these managers own.
   *
   * @default - none
   */
  readonly managedFieldsManagers?: string[];
}

/** A line on the Application's page. */
export interface ArgoInfo {
  /** The title. */
  readonly name: string;
  /** Text or an address. */
  readonly value: string;
}

/** Who is told of what. */
export interface ArgoSubscription {
  /** A service of `argocd-notifications-cm`, such as `slack`, `email` or a webhook's name. */
  readonly service: string;

  /**
   * A trigger's name, such as `ArgoTrigger.ON_VERSION_DEPLOYED`.
   *
   * @default - the installation's default triggers
   */
  readonly trigger?: string;

  /**
   * Channels or addresses.
   *
   * @default - none, as a webhook needs
   */
  readonly recipients?: string[];
}

/** What deleting an Application does to its objects. */
export enum ArgoDeletionPolicy {
  /** They stay. */
  ORPHAN = 'orphan',
  /** They are deleted, and the Application waits until they are gone. */
  CASCADE = 'cascade',
  /** They are deleted, and their dependents follow in the background. */
  CASCADE_BACKGROUND = 'cascade-background',
}

/** What an Application and an ApplicationSet's template share. */
export interface ArgoApplicationSpecOptions {
  /**
   * Where to deploy.
   *
   * @default - Argo CD's own cluster, with no namespace (for an app-of-apps, Argo CD's)
   */
  readonly destination?: ArgoDestination;

  /**
   * The project.
   *
   * @default ArgoProject.fromName("default")
   */
  readonly project?: IArgoProject;

  /**
   * When and how to sync.
   *
   * @default - someone starts each sync
   */
  readonly syncPolicy?: ArgoSyncPolicy;

  /**
   * The version of the software itself, as opposed to its chart's.
   *
   * It becomes the annotation and the label `app.kubernetes.io/version`, an info entry and, where it can, the first source's name.
   *
   * @default - none
   */
  readonly appVersion?: string;

  /**
   * Lines for the Application's page.
   *
   * @default - none
   */
  readonly info?: ArgoInfo[];

  /**
   * Addresses that the UI links to, by a short name such as `runbook`.
   *
   * @default - none
   */
  readonly links?: { [name: string]: string };

  /**
   * Who is told of what.
   *
   * @default - nobody
   */
  readonly subscriptions?: ArgoSubscription[];

  /**
   * Fields that may differ between the source and the cluster.
   *
   * @default - none
   */
  readonly ignoreDifferences?: ArgoIgnoreDifference[];

  /**
   * What deleting the Application does to its objects.
   *
   * @default - they stay; but in an ApplicationSet's template they are deleted, unless the set preserves resources
   */
  readonly deletionPolicy?: ArgoDeletionPolicy;

  /**
   * How many syncs are kept for rollbacks.
   *
   * @default 10
   */
  readonly revisionHistoryLimit?: number;

  /**
   * Write `sources` even for one source.
   *
   * @default - one source is written as `source`
   */
  readonly alwaysListSources?: boolean;
}

export const DESTINATION = struct<ArgoDestination>({ server: text, name: text, namespace: text });
export const INFO = listOf(struct<ArgoInfo>({ name: required(text), value: required(text) }));

export const IGNORE_DIFFERENCES = listOf(
  struct<ArgoIgnoreDifference>({
    group: text,
    kind: required(text),
    name: text,
    namespace: text,
    jsonPointers: texts,
    jqPathExpressions: texts,
    managedFieldsManagers: texts,
  }),
);

export const SPEC_OPTIONS: Fields<ArgoApplicationSpecOptions> = {
  destination: DESTINATION,
  project: opaque(
    'an ArgoProject, or ArgoProject.fromName(...)',
    (value) => (value as Partial<IArgoProject>).name !== undefined,
  ),
  syncPolicy: SYNC_POLICY,
  appVersion: text,
  info: INFO,
  links: textMap,
  subscriptions: listOf(struct<ArgoSubscription>({ service: required(text), trigger: text, recipients: texts })),
  ignoreDifferences: IGNORE_DIFFERENCES,
  deletionPolicy: oneOf('ArgoDeletionPolicy', ArgoDeletionPolicy),
  revisionHistoryLimit: integer,
  alwaysListSources: flag,
};
