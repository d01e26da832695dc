/** Sources that Argo CD cannot fetch or render. */
import { posix } from 'path';
import { Problems } from './check';
import { PlacedSource } from '../model/application';
import { error, warning } from '../model/finding';
import { predates } from '../model/instance';
import { filesReadBy, refOf, toolsNamedBy } from '../model/source';
import { PlacedSpec } from '../model/specs';
import { formatPath, quote } from '../util/errors';

/** What Kubernetes's `ParseGeneric` takes, which Argo CD calls from 3.1 on. */
const KUBE_VERSION = /^\s*v?(0|[1-9]\d*)\.\d/;

export function* checkSourceCount({ spec, sources, within }: PlacedSpec): Problems {
  if (sources.length === 0) yield error([...within, 'spec'], 'it has no source', 'give sources or sourceHydrator');
  if (spec.source && spec.sources?.length) {
    yield error(
      [...within, 'spec', 'source'],
      'it has both source and sources, and Argo CD ignores source',
      'keep one',
    );
  }
}

export function* checkChart({ source, at }: PlacedSource, { isKnown }: PlacedSpec): Problems {
  const { repoURL, chart, path, targetRevision } = source;
  if (!chart) return;
  const isOci = repoURL.startsWith('oci://');

  if (path && !isOci && isKnown(chart) && isKnown(path)) {
    const cause = `${formatPath(at)} has both chart and path, and Argo CD ignores path`;
    yield error([...at, 'path'], cause, 'remove path, or use HelmChart.fromGit for a chart in git');
  }
  if (!targetRevision) {
    yield error([...at, 'chart'], `${formatPath(at)} has the chart ${quote(chart)} with no version`, 'give one');
  } else if (/^https?:/.test(repoURL) && /^[a-z]{2,}$/i.test(targetRevision)) {
    yield warning(
      [...at, 'targetRevision'],
      `${formatPath(at)} has the chart version ${quote(targetRevision)}, ` +
        'but a Helm repository holds versions such as "1.2.3"',
      'give one, or use HelmChart.fromGit for a branch',
    );
  }
}

export function* checkPath({ source, at }: PlacedSource, { spec, within, entry, isKnown }: PlacedSpec): Problems {
  const { repoURL, chart, path, ref } = source;
  if (!repoURL.trim()) yield error([...at, 'repoURL'], `${formatPath(at)} has no repository`, 'give its url');
  if (chart) return;

  const onlyLends = Boolean(ref && spec.sources?.length);
  if (!path && !onlyLends) {
    yield error([...at, 'path'], `${formatPath(at)} has no path`, 'give one, or "." for the root');
  }
  // A template may stand for several folders.
  if (path && (/^\/|^\.\.(\/|$)/.test(path) || (isKnown(path) && leadsOut(path)))) {
    const cause = `${formatPath(at)} has the path ${quote(path)}, which Argo CD refuses`;
    yield error([...at, 'path'], cause, `write it from the repository's root, with no leading "/" or ".."`);
  }

  const synced = spec.sourceHydrator?.syncSource.path;
  if (synced !== undefined && /^[./]?$/.test(synced) && !predates(entry.instance, '3.2')) {
    const cause = 'sourceHydrator.syncSource.path may not be the root from Argo CD 3.2 on';
    yield error([...within, 'spec', 'sourceHydrator'], cause, 'name a folder');
  }
}

export function* checkFilePaths(placed: PlacedSource, { isKnown }: PlacedSpec): Problems {
  const { chart, path = '' } = placed.source;
  for (const { text, at } of filesReadBy(placed)) {
    const ref = refOf(text);
    const folder = chart || ref !== undefined || text.startsWith('/') ? '.' : path;
    const fromRoot = `${folder}/${ref === undefined ? text : text.slice(`$${ref}`.length)}`;
    const isPlain = isKnown(fromRoot) && !/[$:]/.test(fromRoot);
    if (!isPlain || leadsOut(folder) || !leadsOut(fromRoot)) continue;
    const cause = `the file ${quote(text)} is outside the ${chart && !ref ? 'chart' : 'repository'}`;
    yield error(at, `${cause}, which Argo CD refuses`, 'correct the path, or use HelmValueFile.fromGit');
  }
}

function leadsOut(path: string): boolean {
  return /^\.\.(\/|$)/.test(posix.normalize(path));
}

export function* checkTools({ source, at }: PlacedSource): Problems {
  if (!source.kustomize && !source.directory && !source.plugin) return;
  const tools = toolsNamedBy(source, { isListed: at.includes('sources') });
  if (tools.length < 2) return;
  const cause = `${formatPath(at)} has settings for ${tools.join(' and ')}, and Argo CD takes one tool`;
  yield error([...at, tools[0]], cause, 'keep one');
}

export function* checkHelmVersion({ source, at }: PlacedSource, { isKnown, entry }: PlacedSpec): Problems {
  const version = source.helm?.version;
  if (!version || !isKnown(version)) return;
  const versions = predates(entry.instance, '3.5') ? ['v3'] : ['v3', 'v4'];
  if (versions.includes(version)) return;
  const cause = `Argo CD has no Helm version ${quote(version)}`;
  yield error([...at, 'helm', 'version'], cause, `write ${versions.map(quote).join(' or ')}, or leave it out`);
}

export function* checkKubeVersion({ source, at }: PlacedSource, { isKnown, entry }: PlacedSpec): Problems {
  const tool = source.kustomize?.kubeVersion ? 'kustomize' : 'helm';
  const version = source[tool]?.kubeVersion;
  if (!version || !isKnown(version) || KUBE_VERSION.test(version)) return;
  // Older releases only hand it to Helm, which takes a bare number too.
  const mayPass = predates(entry.instance, '3.1') && (tool === 'kustomize' || /^v?\d/.test(version));
  if (mayPass) return;
  const cause = `the kubeVersion ${quote(version)} is no version`;
  yield error([...at, tool, 'kubeVersion'], cause, `write it as "1.34", or leave it out to get the cluster's own`);
}
