/** The checks. Each message ends in the name of its check. */
export enum ArgoCheck {
  /** A name, namespace, label or annotation that Kubernetes refuses. */
  METADATA = 'metadata',
  /** A Chart with a namespace, which Argo CD's objects do not inherit. */
  CHART_NAMESPACE = 'chart-namespace',
  /** An object too big for etcd or for client-side apply. */
  OBJECT_SIZE = 'object-size',
  /** A string that cdk8s's YAML output would alter. */
  ALTERED_TEXT = 'altered-text',
  /** A field or option that the instance's version lacks. */
  VERSION = 'version',
  /** Two objects of one kind, name and namespace. */
  DUPLICATE_NAME = 'duplicate-name',
  /** A name too long for label tracking. */
  TRACKING_LABEL = 'tracking-label',
  /** A destination that Argo CD cannot use. */
  DESTINATION = 'destination',
  /** A source that Argo CD cannot fetch or render. */
  SOURCE = 'source',
  /** A `$ref` that Argo CD cannot resolve. */
  SOURCE_REF = 'source-ref',
  /** A release name that Helm refuses. */
  RELEASE_NAME = 'release-name',
  /** Values or parameters that would not reach Helm. */
  VALUES = 'values',
  /** A sync option that Argo CD would ignore. */
  SYNC_OPTION = 'sync-option',
  /** A duration that Argo CD cannot read. */
  DURATION = 'duration',
  /** An `ignoreDifferences` entry that matches nothing. */
  IGNORE_DIFFERENCES = 'ignore-differences',
  /** A `dependsOn` cycle, or an edge that sync waves cannot honour. */
  DEPENDENCY = 'dependency',
  /** A reminder that `dependsOn` needs the health check of `ArgoSettings`. */
  ORDERING_SETTINGS = 'ordering-settings',
  /** A generator that Argo CD cannot run. */
  GENERATOR = 'generator',
  /** An ApplicationSet's template that will not do what it seems to. */
  TEMPLATE = 'template',
  /** An ApplicationSet whose deletion would delete workloads, where nothing says that this is meant. */
  SET_DELETION = 'set-deletion',
  /** A subscription to version notices that cannot keep its promise. */
  VERSION_NOTICE = 'version-notice',
  /** One Helm release twice on one destination. */
  DUPLICATE_RELEASE = 'duplicate-release',
  /** What a project forbids, or a project that does not do what it seems to. */
  PROJECT = 'project',
  /** A repository's or a cluster's Secret that Argo CD would ignore or misread, or that comes too late. */
  SECRET = 'secret',
  /** A destination that is none of the clusters that the app defines. */
  UNKNOWN_CLUSTER = 'unknown-cluster',
  /** A password inside an address. */
  URL_PASSWORD = 'url-password',
  /** A deletion that would take Argo CD itself with it. */
  CASCADE = 'cascade',
  /** An Application among the objects that it deploys. */
  SELF_MANAGEMENT = 'self-management',
  /** A Chart that two Applications deploy to one cluster. */
  CHART_CLAIMED_TWICE = 'chart-claimed-twice',
  /** Synth output in which Argo CD cannot find each Chart's objects. */
  OUTPUT_LAYOUT = 'output-layout',
  /** Files of an earlier synth that would be deployed too. */
  STALE_OUTPUT = 'stale-output',
  /** More output than Argo CD reads for one source. */
  OUTPUT_SIZE = 'output-size',
  /** Two Helm releases that claim one object, or an ownership policy that cannot do its job. */
  HELM_OWNERSHIP = 'helm-ownership',
  /** An Application that is marked as Helm's, which does not mark what it deploys. */
  MARKED_APPLICATION = 'marked-application',
  /** CRDs of a release that this library has no digests for. */
  CRD_DIGEST = 'crd-digest',
}
