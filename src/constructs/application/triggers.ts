/**
 * Names for a subscription's `trigger`.
 * Apart from `ON_VERSION_DEPLOYED`, they come from Argo CD's catalog, which must be installed.
 */
export class ArgoTrigger {
  /** `appVersion` is synced and healthy. Once for each version. `ArgoSettings` supplies it. */
  public static readonly ON_VERSION_DEPLOYED = 'on-version-deployed';
  /** A revision is synced and healthy. Once for each commit or chart version. */
  public static readonly ON_DEPLOYED = 'on-deployed';
  /** The Application was created. */
  public static readonly ON_CREATED = 'on-created';
  /** The Application is being deleted. */
  public static readonly ON_DELETED = 'on-deleted';
  /** A sync has started. */
  public static readonly ON_SYNC_RUNNING = 'on-sync-running';
  /** A sync has succeeded. */
  public static readonly ON_SYNC_SUCCEEDED = 'on-sync-succeeded';
  /** Argo CD cannot tell whether the Application is synced. */
  public static readonly ON_SYNC_STATUS_UNKNOWN = 'on-sync-status-unknown';
  /** A sync has failed. */
  public static readonly ON_SYNC_FAILED = 'on-sync-failed';
  /** The Application has become degraded. */
  public static readonly ON_HEALTH_DEGRADED = 'on-health-degraded';

  private constructor() {}
}
