import { SUBSCRIBE_PREFIX, VERSION_KEY } from './annotations';
import { CheckContext } from './source-checks';
import { ApplicationSpec, sourcesOf } from './spec';
import { ArgoTrigger } from './triggers';
import { ArgoCheck } from '../core/check';
import { DerivedMetadata } from '../core/manifest';
import { quote } from '../util/errors';

const SUBSCRIPTION = `${SUBSCRIBE_PREFIX}${ArgoTrigger.ON_VERSION_DEPLOYED}.`;

/** The trigger can be sure that a version is live only if a source bears it as its name. */
export function checkVersionNotice(
  { annotations }: DerivedMetadata,
  spec: ApplicationSpec,
  { instance, report }: CheckContext,
): void {
  if (!annotations || !Object.keys(annotations).some((key) => key.startsWith(SUBSCRIPTION))) return;
  const version = annotations[VERSION_KEY];
  if (!version) {
    return report.error(
      ArgoCheck.VERSION_NOTICE,
      `it subscribes to ${ArgoTrigger.ON_VERSION_DEPLOYED} but has no version to announce; set appVersion`,
      ['metadata', 'annotations'],
    );
  }

  const sources = sourcesOf(spec).map(({ source }) => source);
  if (sources.some(({ name }) => name === version)) return;
  const [why, fix] = instance._isBefore('2.14')
    ? [`Argo CD ${instance.version} cannot name a source`, 'set the tag with appVersionPaths, or upgrade to 2.14']
    : spec.sourceHydrator
      ? ['a sourceHydrator has no named source', 'use sources']
      : sources[0]?.name
        ? [`the first source has the name ${quote(sources[0].name)}`, 'remove that name']
        : ['no source is named after it', 'set appVersion'];
  report.warn(
    ArgoCheck.VERSION_NOTICE,
    `${why}, so a version whose change is only in git may be announced before it is live; ${fix}`,
  );
}
