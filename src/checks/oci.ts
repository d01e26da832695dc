/** Argo CD has two kinds of OCI source, and each refuses some versions that the other takes. */
import { Problems } from './check';
import { isVersionOrRange } from '../fetch/revision';
import { isExactVersion, isOciRepository, OCI_SCHEME } from '../helm/chart';
import { PlacedSource } from '../model/application';
import { SourceSpec } from '../model/fields/source';
import { error, warning } from '../model/finding';
import { namesOciArtifact } from '../model/source';
import { PlacedSpec } from '../model/specs';
import { formatPath, quote } from '../util/errors';

const AS_ARTIFACT = 'use HelmChart.fromOciArtifact, which needs Argo CD 3.1';

/** By the OCI distribution specification. */
const NAME_PART = /^[a-z\d]+((\.|__?|-+)[a-z\d]+)*$/;
const TAG_OR_DIGEST = /^(\w[\w.-]{0,127}|sha256:[\da-f]{64}|sha512:[\da-f]{128})$/;

export function* checkOci({ source, at }: PlacedSource, { isKnown }: PlacedSpec): Problems {
  const { repoURL, chart, targetRevision = '' } = source;
  const isArtifact = repoURL.startsWith('oci://');
  const where = formatPath(at);
  if (isArtifact && chart && !namesOciArtifact(source)) {
    const fix = isOnlyTag(targetRevision) ? AS_ARTIFACT : 'remove oci://, as HelmChart.fromOci does';
    yield error([...at, 'repoURL'], `${where} has both oci:// and chart, which fails`, fix);
    return;
  }
  if (!isKnown(repoURL) || !isKnown(targetRevision)) return;

  const isOciChart = chart !== undefined && isOciRepository(repoURL) && isKnown(chart);
  const address = isOciChart ? `${repoURL.replace(/\/+$/, '')}/${chart}` : repoURL.replace(OCI_SCHEME, '');
  if ((isArtifact || isOciChart) && !isOciAddress(address)) {
    const fix = 'write host/path/name, with only lower-case letters, digits, ".", "_" and "-" after the host';
    yield warning([...at, 'repoURL'], `${where} has an address that no OCI registry takes`, fix);
  }

  const revisionAt = [...at, 'targetRevision'];
  if (isArtifact && !chart && !targetRevision) {
    yield error(revisionAt, `${where} is an oci:// source with no revision`, 'give a tag, a range or a digest');
  } else if (isArtifact && isExactVersion(targetRevision) && targetRevision.includes('+')) {
    const fix = `write ${quote(targetRevision.replaceAll('+', '_'))}, or use HelmChart.fromOci`;
    yield error(revisionAt, `${where} has the tag ${quote(targetRevision)}, and a tag cannot hold "+"`, fix);
  } else if (chart && isOciRepository(repoURL) && isOnlyTag(targetRevision)) {
    const cause = `${where} has ${quote(targetRevision)} for a chart's version, and Helm pulls by no tag or digest`;
    yield error(revisionAt, cause, howToNameVersion(targetRevision));
  } else if ((isArtifact || isOciChart) && targetRevision && !isOciRevision(targetRevision)) {
    const cause = `${where} has the revision ${quote(targetRevision)}, which is no version, range, tag or whole digest`;
    yield warning(revisionAt, cause, 'check its spelling');
  }
}

function isOciAddress(address: string): boolean {
  const [, ...parts] = address.replace(/\/+$/, '').split('/');
  return parts.length > 0 && parts.every((part) => NAME_PART.test(part));
}

function isOciRevision(revision: string): boolean {
  return isVersionOrRange(revision) || TAG_OR_DIGEST.test(revision);
}

/** What to do about an `oci://` source for an Argo CD that has no such sources. */
export function howToAvoidArtifact({ path = '.', targetRevision = '' }: SourceSpec): string {
  if (path !== '.') return 'upgrade, or push the chart with `helm push` and use HelmChart.fromOci';
  return `use HelmChart.fromOci${isOnlyTag(targetRevision) ? " with the chart's own version" : ''}, or upgrade`;
}

function howToNameVersion(tag: string): string {
  const version = tag.replace('_', '+');
  return isExactVersion(version) ? `write ${quote(version)}` : `give the chart's own version, or ${AS_ARTIFACT}`;
}

/** A tag or a digest that Helm certainly takes for no version. It is lenient, so what starts like one passes. */
function isOnlyTag(revision: string): boolean {
  if (isVersionOrRange(revision)) return false;
  return /^(sha256:\w+|[\w.-]+)$/.test(revision) && (revision.includes('_') || !/^v?\d/.test(revision));
}
