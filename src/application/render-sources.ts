import { layersWithVersion, resolveLayer, TemplateDialect, valuesField } from './layers';
import { ArgoSource } from './source';
import { HelmSpec, SourceSpec } from './spec';
import { isSameRepository } from '../core/repository-url';
import { RenderContext } from '../core/resource';
import { mergeValues } from '../helm/merge';
import { HelmValueFile } from '../helm/value-file';
import { KeyPath } from '../util/json';

export interface SourcesContext extends RenderContext {
  readonly dialect?: TemplateDialect;
}

/** Where the source of this index goes in the manifest, given how many there are. */
type PlaceOf = (index: number, count: number) => KeyPath;

/** The sources as Argo CD reads them, followed by the `ref` sources that their value files need. */
export function renderSources(
  sources: readonly ArgoSource[],
  appVersion: string | undefined,
  context: SourcesContext,
  placeOf: PlaceOf,
): SourceSpec[] {
  const specs = sources.map((source) => Object.assign({}, source._spec));
  const plain = (value: string | undefined): string => context.resolution.one(value, []) ?? 'HEAD';

  const pathOf = (file: HelmValueFile, chart: SourceSpec): string => {
    if (!file._repository && !file._ref) return file._path;
    const path = plain(file._path).replace(/^\.?\/+/, '');
    if (file._ref) return `$${plain(file._ref)}/${path}`;
    const { repoURL, targetRevision } = file._repository!;
    const holdsFile = (source: SourceSpec): boolean =>
      !source.chart &&
      isSameRepository(plain(source.repoURL), plain(repoURL)) &&
      plain(source.targetRevision) === plain(targetRevision);
    if (holdsFile(chart)) return `/${path}`;

    let lender = specs.find((source) => source.ref && holdsFile(source));
    if (!lender) specs.push((lender = { repoURL, targetRevision, ref: unusedRef(specs) }));
    return `$${plain(lender.ref)}/${path}`;
  };

  sources.forEach(({ _inputs: inputs }, i) => {
    if (!inputs) return;
    const helm: HelmSpec = (specs[i].helm = Object.assign({}, specs[i].helm));
    if (inputs.valueFiles.length > 0) helm.valueFiles = inputs.valueFiles.map((file) => pathOf(file, specs[i]));
    if (inputs.fileParameters.length > 0) {
      helm.fileParameters = inputs.fileParameters.map(({ name, file }) => ({ name, path: pathOf(file, specs[i]) }));
    }
  });
  sources.forEach(({ _inputs: inputs }, i) => {
    if (!inputs) return;
    const at = [...placeOf(i, specs.length), 'helm', 'valuesObject'];
    const values = mergeValues(
      layersWithVersion(inputs, appVersion).map((layer) => resolveLayer(layer, context.resolution, at)),
    );
    const helm = Object.assign(specs[i].helm!, valuesField(values, inputs.format, context, context.dialect));
    specs[i].helm = Object.keys(helm).length > 0 ? helm : undefined;
  });
  return specs;
}

function unusedRef(sources: readonly SourceSpec[]): string {
  for (let n = 1; ; n++) {
    const ref = n === 1 ? 'values' : `values${n}`;
    if (!sources.some((source) => source.ref === ref)) return ref;
  }
}
