/** Sources that Argo CD cannot fetch or render. */
import { Problems } from './check';
import { checkOci } from './oci';
import { PlacedSource } from '../model/application';
import { error, warning } from '../model/finding';
import { toolsNamedBy } from '../model/source';
import { PlacedSpec } from '../model/specs';
import { formatPath, quote } from '../util/errors';

export function* checkSources(placed: PlacedSpec): Problems {
  const { spec, sources } = placed;
  const at = [...placed.within, 'spec'];
  if (sources.length === 0) yield error(at, 'it has no source', 'give sources or sourceHydrator');
  if (spec.source && spec.sources?.length) {
    yield error([...at, 'source'], 'it has both source and sources, and Argo CD ignores source', 'keep one');
  }
  if (spec.sourceHydrator && /^[./]?$/.test(spec.sourceHydrator.syncSource.path)) {
    yield error([...at, 'sourceHydrator'], 'sourceHydrator.syncSource.path may not be the root', 'name a folder');
  }
  for (const source of sources) {
    yield* checkChart(source, placed);
    yield* checkOci(source, placed);
    yield* checkFolder(source, placed);
    yield* checkTools(source);
  }
}

function* checkChart({ source, at }: PlacedSource, { isKnown }: PlacedSpec): Problems {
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

function* checkFolder({ source, at }: PlacedSource, { spec }: PlacedSpec): Problems {
  const { repoURL, chart, path, ref } = source;
  if (!repoURL.trim()) yield error([...at, 'repoURL'], `${formatPath(at)} has no repository`, 'give its url');
  if (chart) return;

  const onlyLends = Boolean(ref && spec.sources?.length);
  if (!path && !onlyLends) {
    yield error([...at, 'path'], `${formatPath(at)} has no path`, 'give one, or "." for the root');
  }
  if (path && /^\/|^\.\.(\/|$)/.test(path)) {
    const cause = `${formatPath(at)} has the path ${quote(path)}, which Argo CD refuses`;
    yield error([...at, 'path'], cause, `write it from the repository's root, with no leading "/" or ".."`);
  }
}

function* checkTools({ source, at }: PlacedSource): Problems {
  const tools = toolsNamedBy(source);
  if (tools.length < 2) return;
  const cause = `${formatPath(at)} has settings for ${tools.join(' and ')}, and Argo CD takes one tool`;
  yield error([...at, tools[0]], cause, 'keep one');
}
