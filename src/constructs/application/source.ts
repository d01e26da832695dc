import { ArgoHelmSourceProps, HELM_OPTIONS } from './helm-options';
import { helmInputsOf, helmSpecOf } from './helm-source';
import { HelmInputs, Layer } from './layers';
import { ArgoDirectorySourceProps } from '../../model/fields/directory';
import { ArgoGitSourceProps, GIT_SOURCE, SOURCE_OPTIONS } from '../../model/fields/git';
import { ArgoKustomizeSourceProps } from '../../model/fields/kustomize';
import { ArgoPluginSourceProps } from '../../model/fields/plugin';
import { SOURCE_SPEC, SourceSpec, TOOL_SETTINGS } from '../../model/fields/source';
import { Tool } from '../../model/source';
import { within } from '../../util/errors';
import { shareAcrossCopies } from '../../util/identity';
import { listOf, opaque, Shape, struct, text } from '../../util/shape';
import { readProps } from '../../util/shape-reader';
import { toSpec } from '../../util/shape-writer';

const HELM_SOURCE = struct<ArgoHelmSourceProps>({ ...HELM_OPTIONS, ...SOURCE_OPTIONS, valuesTemplate: text });
const GIT_OR_CHART = struct({ ...GIT_SOURCE.fields, chart: text });

/** Where an Application's manifests come from. A source is immutable, so Applications can share one. */
export class ArgoSource {
  /** A folder whose tool Argo CD detects or, with `ref` and no `path`, a repository that lends its files. */
  public static git(props: ArgoGitSourceProps): ArgoSource {
    const given = readProps('ArgoSource.git', props, GIT_SOURCE);
    return new ArgoSource(toSpec(given, GIT_SOURCE));
  }

  /** A folder of plain manifests or Jsonnet. */
  public static directory(props: ArgoDirectorySourceProps): ArgoSource {
    return new ArgoSource(specForTool('directory', props, GIT_SOURCE));
  }

  /** A folder that Kustomize builds. */
  public static kustomize(props: ArgoKustomizeSourceProps): ArgoSource {
    return new ArgoSource(specForTool('kustomize', props, GIT_SOURCE));
  }

  /** A folder or a chart that a config management plugin renders. */
  public static plugin(props: ArgoPluginSourceProps): ArgoSource {
    return new ArgoSource(specForTool('plugin', props, GIT_OR_CHART));
  }

  /** A Helm chart with its values. */
  public static helm(props: ArgoHelmSourceProps): ArgoSource {
    const given = readProps('ArgoSource.helm', props, HELM_SOURCE);
    return within('ArgoSource.helm', () => ArgoSource._fromCheckedHelm(given));
  }

  /** @internal */
  public static _fromCheckedHelm(props: ArgoHelmSourceProps): ArgoSource {
    return new ArgoSource(helmSpecOf(props), helmInputsOf(props));
  }

  /** @internal */
  public readonly _spec: SourceSpec;
  /** @internal */
  public readonly _helm?: HelmInputs;

  private constructor(spec: SourceSpec, helm?: HelmInputs) {
    this._spec = spec;
    this._helm = helm;
  }

  /** @internal */
  public _withLayer(layer: Layer): ArgoSource {
    const helm = this._helm!;
    return new ArgoSource(this._spec, { ...helm, layers: [...helm.layers, layer] });
  }
}

shareAcrossCopies(ArgoSource, 'ArgoSource');

export const SOURCE = opaque('an ArgoSource, such as ArgoSource.git(...)', (value) => value instanceof ArgoSource);
export const SOURCES = listOf(SOURCE);

/** A tool's props are flat, and in a source its settings go under its name. */
function specForTool(tool: Tool, props: ArgoGitSourceProps, location: Shape): SourceSpec {
  const settings = TOOL_SETTINGS[tool];
  const given = readProps(`ArgoSource.${tool}`, props, struct({ ...location.fields, ...settings.fields }));
  return { ...toSpec<SourceSpec>(given, location), ...toSpec<object>({ [tool]: given }, SOURCE_SPEC) };
}
