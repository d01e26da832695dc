import { SourcesContext } from './build-sources';
import { ArgoApplicationSpecOptions, ArgoDeletionPolicy, ArgoSubscription } from './spec-options';
import { CASCADE_FINALIZER, LINK_PREFIX, SUBSCRIBE_PREFIX, VERSION_KEY } from '../../model/annotations';
import { MetadataAdditions } from '../../model/manifest';
import { toLabelValue } from '../../model/names';
import { isNoTemplate } from '../../model/specs';
import { Resolution } from '../../synth/resolution';
import { groupBy, unique } from '../../util/collections';
import { quote } from '../../util/errors';

export const FINALIZERS: Readonly<Partial<Record<ArgoDeletionPolicy, string>>> = {
  [ArgoDeletionPolicy.CASCADE]: CASCADE_FINALIZER,
  [ArgoDeletionPolicy.CASCADE_BACKGROUND]: `${CASCADE_FINALIZER}/background`,
};

/** The options that Argo CD reads from an Application's metadata. */
export function buildMetadata(options: ArgoApplicationSpecOptions, context: SourcesContext): MetadataAdditions {
  const { links, subscriptions, deletionPolicy } = options;
  const { appVersion, dialect, resolution } = context;
  const annotations: Record<string, string> = {};
  const labels: Record<string, string> = {};

  if (appVersion !== undefined) {
    annotations[VERSION_KEY] = appVersion;
    // What a template will become is unknown, and an invalid label would stop the Application.
    const isUnknown = dialect !== undefined && !isNoTemplate(appVersion);
    const label = isUnknown ? '' : toLabelValue(appVersion);
    if (label) labels[VERSION_KEY] = label;
  }
  for (const name in links) annotations[LINK_PREFIX + name] = links[name];
  if (subscriptions) Object.assign(annotations, subscriptionAnnotations(subscriptions, resolution));

  const finalizer = deletionPolicy && FINALIZERS[deletionPolicy];
  return { annotations, labels, finalizers: finalizer ? [finalizer] : [] };
}

function subscriptionAnnotations(given: readonly ArgoSubscription[], resolution: Resolution): Record<string, string> {
  const subscriptions = given.map((subscription) => resolveSubscription(subscription, resolution));
  const annotations: Record<string, string> = {};
  for (const [key, same] of groupBy(subscriptions, annotationFor)) {
    annotations[key] = unique(same.flatMap(({ recipients = [] }) => recipients)).join(';');
  }
  return annotations;
}

function resolveSubscription(subscription: ArgoSubscription, resolution: Resolution): ArgoSubscription {
  const resolve = <T>(value: T): T => resolution.one(value, ['metadata', 'annotations']);
  const { service, trigger, recipients } = subscription;
  return { service: resolve(service), trigger: resolve(trigger), recipients: recipients?.map(resolve) };
}

function annotationFor({ service, trigger }: ArgoSubscription): string {
  if (!/^[^.\s]+$/.test(service)) {
    const fix = `give its short name, such as "slack" or a webhook's NAME`;
    throw new Error(`subscriptions has the service ${quote(service)}; ${fix}`);
  }
  return trigger ? `${SUBSCRIBE_PREFIX}${trigger}.${service}` : SUBSCRIBE_PREFIX + service;
}
