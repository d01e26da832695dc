import { ArgoApplicationSpecOptions, ArgoDeletionPolicy, ArgoSubscription } from './spec-options';
import { DerivedMetadata } from '../core/manifest';
import { toLabelValue } from '../core/names';
import { Resolution } from '../core/resolution';
import { quote } from '../util/errors';
import { append } from '../util/json';

export const VERSION_KEY = 'app.kubernetes.io/version';
export const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';
export const LINK_PREFIX = 'link.argocd.argoproj.io/';
export const SUBSCRIBE_PREFIX = 'notifications.argoproj.io/subscribe.';
export const CASCADE_FINALIZER = 'resources-finalizer.argocd.argoproj.io';

export const FINALIZERS: Readonly<Partial<Record<ArgoDeletionPolicy, string>>> = {
  [ArgoDeletionPolicy.CASCADE]: CASCADE_FINALIZER,
  [ArgoDeletionPolicy.CASCADE_BACKGROUND]: `${CASCADE_FINALIZER}/background`,
};

/** The options that Argo CD reads from an Application's metadata. `appVersion` is resolved already. */
export function metadataOf(
  options: ArgoApplicationSpecOptions,
  appVersion: string | undefined,
  resolution: Resolution,
  isTemplate: boolean,
): DerivedMetadata {
  const plain = <T>(value: T): T => resolution.one(value, ['metadata', 'annotations']);
  const annotations: Record<string, string> = {};
  const labels: Record<string, string> = {};

  if (appVersion !== undefined) {
    annotations[VERSION_KEY] = appVersion;
    // What a template will become is unknown, and an invalid label would stop the Application.
    const label = isTemplate && appVersion.includes('{{') ? '' : toLabelValue(appVersion);
    if (label) labels[VERSION_KEY] = label;
  }
  for (const name in options.links) annotations[LINK_PREFIX + name] = options.links[name];

  const finalizer = options.deletionPolicy && FINALIZERS[options.deletionPolicy];
  if (options.subscriptions) subscribe(options.subscriptions, plain, annotations);
  return { annotations, labels, finalizers: finalizer ? [finalizer] : [] };
}

function subscribe(
  subscriptions: readonly ArgoSubscription[],
  plain: <T>(value: T) => T,
  annotations: Record<string, string>,
): void {
  const recipients = new Map<string, string[][]>();
  for (const { trigger, service, recipients: names = [] } of subscriptions) {
    if (!/^[^.\s]+$/.test(plain(service))) {
      throw new Error(
        `subscriptions has the service ${quote(plain(service))}; give its short name, such as "slack" or a webhook's NAME`,
      );
    }
    append(recipients, SUBSCRIBE_PREFIX + (trigger ? `${plain(trigger)}.` : '') + plain(service), names.map(plain));
  }
  for (const [key, names] of recipients) annotations[key] = [...new Set(names.flat())].join(';');
}
