import { HelmInputs, layersWithVersion, resolveLayer, TemplateDialect, valuesField } from './layers';
import { ArgoSource } from './source';
import { mergeValues } from '../../helm/merge';
import { HelmSpec } from '../../model/fields/helm';
import { SourceSpec } from '../../model/fields/source';
import { isSameRepository } from '../../model/repository-url';
import { BuildContext } from '../../synth/api-object';
import { Resolution } from '../../synth/resolution';
import { KeyPath } from '../../util/json';
import { HelmValueFile } from '../helm/value-file';

export interface SourcesContext extends BuildContext {
  /** Resolved already. */
  readonly appVersion?: string;
  readonly dialect?: TemplateDialect;
}

/** Where the source of this index goes in the manifest, given how many there are. */
type PathToSource = (index: number, count: number) => KeyPath;

/** The sources as Argo CD reads them, followed by the `ref` sources that their value files need. */
export function buildSources(
  sources: readonly ArgoSource[],
  context: SourcesContext,
  pathTo: PathToSource,
): SourceSpec[] {
  const specs = sources.map(({ _spec }) => Object.assign({}, _spec));
  const lenders = new Lenders(specs, context.resolution);
  const files = sources.map(({ _helm: inputs }, index) => inputs && lenders.fileFields(inputs, specs[index]));

  // Only now is it known how many sources there are.
  sources.forEach(({ _helm: inputs }, index) => {
    if (!inputs) return;
    const at = [...pathTo(index, specs.length), 'helm', 'valuesObject'];
    const layers = layersWithVersion(inputs, context.appVersion);
    const values = mergeValues(layers.map((layer) => resolveLayer(layer, context.resolution, at)));
    const helm = Object.assign({}, specs[index].helm, files[index], valuesField(values, inputs.format, context));
    specs[index].helm = Object.keys(helm).length > 0 ? helm : undefined;
  });
  return specs;
}

/** Finds the source that holds each file, and adds one to the list where there is none. */
class Lenders {
  constructor(
    private readonly sources: SourceSpec[],
    private readonly resolution: Resolution,
  ) {}

  public fileFields({ valueFiles, fileParameters }: HelmInputs, chart: SourceSpec): HelmSpec {
    const helm: HelmSpec = {};
    if (valueFiles.length > 0) helm.valueFiles = valueFiles.map((file) => this.pathOf(file, chart));
    if (fileParameters.length > 0) {
      helm.fileParameters = fileParameters.map(({ name, file }) => ({ name, path: this.pathOf(file, chart) }));
    }
    return helm;
  }

  private pathOf({ _path: given, _ref: ref, _repository: repository }: HelmValueFile, chart: SourceSpec): string {
    if (!ref && !repository) return given;
    const fromRoot = this.resolution.one(given).replace(/^\.?\/+/, '');
    if (repository && this.isAt(chart, repository)) return `/${fromRoot}`;
    const lender = ref ?? this.lenderFor(repository!).ref;
    return `$${this.resolution.one(lender)}/${fromRoot}`;
  }

  private lenderFor(repository: SourceSpec): SourceSpec {
    const existing = this.sources.find((source) => source.ref && this.isAt(source, repository));
    if (existing) return existing;
    const added = { ...repository, ref: this.unusedRef() };
    this.sources.push(added);
    return added;
  }

  private isAt(source: SourceSpec, repository: SourceSpec): boolean {
    const urlOf = ({ repoURL }: SourceSpec): string => this.resolution.one(repoURL);
    const revisionOf = ({ targetRevision }: SourceSpec): string => this.resolution.one(targetRevision) ?? 'HEAD';
    if (source.chart) return false;
    return isSameRepository(urlOf(source), urlOf(repository)) && revisionOf(source) === revisionOf(repository);
  }

  private unusedRef(): string {
    const taken = new Set(this.sources.map(({ ref }) => ref));
    let ref = 'values';
    for (let number = 2; taken.has(ref); number++) ref = `values${number}`;
    return ref;
  }
}
