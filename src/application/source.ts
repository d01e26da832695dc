import { ArgoHelmOptions, ArgoHelmSourceProps, HELM_OPTIONS, HELM_SETTINGS, HelmFileParameter } from './helm-options';
import { captureLayer, Layer } from './layers';
import {
  ArgoDirectorySourceProps,
  ArgoGitSourceProps,
  ArgoKustomizeSourceProps,
  ArgoPluginSourceProps,
  DIRECTORY,
  GIT_SOURCE,
  KUSTOMIZE,
  PLUGIN,
  SOURCE_OPTIONS,
} from './source-options';
import { HelmSpec, SourceSpec } from './spec';
import { parameterNameOf, readValuePath } from '../helm/parameter';
import { HelmValueFile } from '../helm/value-file';
import { HelmValuesFormat } from '../helm/values';
import { formatPath, quote, within } from '../util/errors';
import { keepZero, listOf, opaque, Shape, struct, text, toSpec } from '../util/shape';
import { readProps } from '../util/shape-reader';

/** The parts of a Helm source that depend on the Application around it. */
export interface HelmInputs {
  readonly layers: readonly Layer[];
  readonly versionPaths: readonly string[][];
  readonly format: HelmValuesFormat;
  readonly valueFiles: readonly HelmValueFile[];
  readonly fileParameters: readonly HelmFileParameter[];
}

const SOURCE_EXTRAS = struct(SOURCE_OPTIONS);
const HELM_SOURCE = struct<ArgoHelmSourceProps>({ ...HELM_OPTIONS, ...SOURCE_OPTIONS, valuesTemplate: text });

/** Where an Application's manifests come from. A source is immutable, so Applications can share one. */
export class ArgoSource {
  /** A folder whose tool Argo CD detects or, with `ref` and no `path`, a repository that lends its files. */
  public static git(props: ArgoGitSourceProps): ArgoSource {
    return new ArgoSource(toSpec(readProps('ArgoSource.git', props, GIT_SOURCE), GIT_SOURCE));
  }

  /** A folder of plain manifests or Jsonnet. */
  public static directory(props: ArgoDirectorySourceProps): ArgoSource {
    return new ArgoSource(directorySpec(props));
  }

  /** A folder that Kustomize builds. */
  public static kustomize(props: ArgoKustomizeSourceProps): ArgoSource {
    return new ArgoSource(kustomizeSpec(props));
  }

  /** A folder or a chart that a config management plugin renders. */
  public static plugin(props: ArgoPluginSourceProps): ArgoSource {
    return new ArgoSource(pluginSpec(props));
  }

  /** A Helm chart with its values. */
  public static helm(props: ArgoHelmSourceProps): ArgoSource {
    return ArgoSource._helm('ArgoSource.helm', readProps('ArgoSource.helm', props, HELM_SOURCE));
  }

  /**
   * From props that are checked already.
   * @internal
   */
  public static _helm(where: string, props: ArgoHelmSourceProps): ArgoSource {
    const layers = within(where, () => layersOf(props));
    if (
      props.valuesTemplate &&
      (layers.length > 0 || props.appVersionPaths?.length || props.valuesFormat === HelmValuesFormat.OBJECT)
    ) {
      throw new Error(
        `${where}: valuesTemplate is written as it is, so values, valueLayers, appVersionPaths and HelmValuesFormat.OBJECT cannot go with it; use one or the other`,
      );
    }
    const helm = toSpec<HelmSpec>(props, HELM_SETTINGS);
    if (props.valuesTemplate) helm.values = props.valuesTemplate;
    if (props.parameters?.length) helm.parameters = props.parameters.map((parameter) => parameter._spec);
    return new ArgoSource(Object.assign({ helm }, props.chart._location, toSpec<object>(props, SOURCE_EXTRAS)), {
      layers,
      versionPaths: props.appVersionPaths?.map((path) => readVersionPath(where, path, helm)) ?? [],
      format: props.valuesFormat ?? HelmValuesFormat.AUTO,
      valueFiles: props.valueFiles ?? [],
      fileParameters: props.fileParameters ?? [],
    });
  }

  /** @internal */
  public readonly _spec: SourceSpec;
  /** @internal */
  public readonly _inputs?: HelmInputs;

  private constructor(spec: SourceSpec, inputs?: HelmInputs) {
    this._spec = spec;
    this._inputs = inputs;
  }

  /** @internal */
  public _withLayer(layer: Layer): ArgoSource {
    return new ArgoSource(this._spec, { ...this._inputs!, layers: [...this._inputs!.layers, layer] });
  }
}

export const SOURCE = opaque('an ArgoSource, such as ArgoSource.git(...)', (value) => value instanceof ArgoSource);
export const SOURCES = listOf(SOURCE);

/** A tool's props are flat, and in a source its settings go under its name. */
function specWith(tool: string, settings: Shape, location: Shape): (props: ArgoGitSourceProps) => SourceSpec {
  const [flat, nested] = [struct({ ...location.fields, ...settings.fields }), struct({ [tool]: settings })];
  return (props) => {
    const given = readProps(`ArgoSource.${tool}`, props, flat);
    return Object.assign(toSpec<SourceSpec>(given, location), toSpec<object>({ [tool]: given }, nested));
  };
}

const directorySpec = specWith('directory', DIRECTORY, GIT_SOURCE);
const kustomizeSpec = specWith('kustomize', KUSTOMIZE, GIT_SOURCE);
const pluginSpec = specWith('plugin', keepZero(PLUGIN), struct({ ...GIT_SOURCE.fields, chart: text }));

function layersOf({ valueLayers = [], values }: ArgoHelmOptions): Layer[] {
  const layers = valueLayers.map((layer, i) => ({ name: layer._name ?? `valueLayers[${i}]`, ...layer._captured }));
  return values ? [...layers, captureLayer('values', values)] : layers;
}

function readVersionPath(where: string, given: string[], { parameters = [] }: HelmSpec): string[] {
  const path = readValuePath(`${where}: appVersionPaths`, given);
  if (path.some((key) => /^\d+$/.test(key)) || (path.length === 1 && path[0].includes('.'))) {
    throw new Error(
      `${where}: appVersionPaths has ${JSON.stringify(path)}; write each key by itself, as in [["image", "tag"]], and no list index`,
    );
  }
  const name = parameterNameOf(path);
  const rival = parameters.find((parameter) => `${name}.`.startsWith(`${parameter.name}.`));
  if (rival) {
    throw new Error(
      `${where}: the parameter ${quote(rival.name)} would override the version at ${formatPath(path)}; remove it`,
    );
  }
  return path;
}
