/** Names in Argo CD's settings, such as those that `ArgoSettings` writes. */

export const HEALTH_KEY = 'resource.customizations.health.argoproj.io_Application';
export const VERSION_TRIGGER = 'on-version-deployed';

export const NOTIFICATIONS_CONFIG_MAP = 'argocd-notifications-cm';

/** Those of Argo CD's catalog. */
export const STOCK_TRIGGERS: readonly string[] = [
  'on-created',
  'on-deleted',
  'on-deployed',
  'on-health-degraded',
  'on-sync-failed',
  'on-sync-running',
  'on-sync-status-unknown',
  'on-sync-succeeded',
];
