import { ArgoSourceOptions } from '../../model/fields/git';
import { HELM_SETTINGS, HelmSettings } from '../../model/fields/helm';
import { expecting, Fields, listOf, oneOf, opaque, required, struct, text, texts } from '../../util/shape';
import { HelmChart } from '../helm/chart';
import { HelmParameter } from '../helm/parameter';
import { HelmValueFile } from '../helm/value-file';
import { HelmValues, HelmValuesFormat } from '../helm/values';

/** One `--set-file` argument. */
export interface HelmFileParameter {
  /** The value's name, as for `helm --set-file`. */
  readonly name: string;

  /** The file whose text becomes the value. */
  readonly file: HelmValueFile;
}

/** A chart and how Helm renders it. */
export interface ArgoHelmOptions extends HelmSettings {
  /** The chart. */
  readonly chart: HelmChart;

  /**
   * Layers of values, merged by Helm's rules. A later layer wins.
   *
   * @default - none
   */
  readonly valueLayers?: HelmValues[];

  /**
   * One more layer, above `valueLayers`.
   * Null deletes a chart's default; outside TypeScript and JavaScript, write `HelmValues.NULL`.
   *
   * @default - none
   */
  readonly values?: { [key: string]: any };

  /**
   * Values that are set to the Application's `appVersion`, above all layers, so that an image's tag cannot drift from
   * it.
   *
   * Each is a list of keys, as in `[["image", "tag"]]`.
   *
   * @default - none
   */
  readonly appVersionPaths?: string[][];

  /**
   * Files that Argo CD reads. All layers win over them.
   *
   * @default - none
   */
  readonly valueFiles?: HelmValueFile[];

  /**
   * `--set` arguments, which win over all layers.
   *
   * @default - none
   */
  readonly parameters?: HelmParameter[];

  /**
   * `--set-file` arguments.
   *
   * @default - none
   */
  readonly fileParameters?: HelmFileParameter[];

  /**
   * How the merged layers are written.
   *
   * @default HelmValuesFormat.AUTO
   */
  readonly valuesFormat?: HelmValuesFormat;
}

/** Props for `ArgoSource.helm`. */
export interface ArgoHelmSourceProps extends ArgoHelmOptions, ArgoSourceOptions {
  /**
   * Values text that is written as it is, in place of layers.
   *
   * It is for text that is not YAML until an ApplicationSet has filled it in.
   *
   * @default - none
   */
  readonly valuesTemplate?: string;
}

export const HELM_CHART = required(
  opaque('a HelmChart, such as HelmChart.fromRepository(...)', (value) => value instanceof HelmChart),
);

export const VALUE_LAYER = opaque(
  'a HelmValues, such as HelmValues.fromFile(...)',
  (value) => value instanceof HelmValues,
);

const VALUE_FILE = opaque(
  'a HelmValueFile, such as HelmValueFile.inChart(...)',
  (value) => value instanceof HelmValueFile,
);

export const HELM_OPTIONS: Fields<ArgoHelmOptions> = {
  ...HELM_SETTINGS,
  chart: HELM_CHART,
  valueLayers: listOf(VALUE_LAYER),
  values: opaque(
    'a map (for YAML text, put HelmValues.fromYaml(...) in valueLayers)',
    (value) => typeof value === 'object',
  ),
  appVersionPaths: listOf(expecting('a list of keys, as in [["image", "tag"]]', texts)),
  valueFiles: listOf(VALUE_FILE),
  parameters: listOf(
    opaque('a HelmParameter, such as HelmParameter.literal(...)', (value) => value instanceof HelmParameter),
  ),
  fileParameters: listOf(struct<HelmFileParameter>({ name: required(text), file: required(VALUE_FILE) })),
  valuesFormat: oneOf('HelmValuesFormat', HelmValuesFormat),
};
