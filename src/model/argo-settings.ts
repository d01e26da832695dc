/** The names of what `ArgoSettings` tells Argo CD. */

export const HEALTH_KEY = 'resource.customizations.health.argoproj.io_Application';
export const VERSION_TRIGGER = 'on-version-deployed';
