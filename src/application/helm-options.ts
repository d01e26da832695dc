import { ArgoSourceOptions } from './source-options';
import { HelmChart } from '../helm/chart';
import { HelmParameter } from '../helm/parameter';
import { HelmValueFile } from '../helm/value-file';
import { HelmValues, HelmValuesFormat } from '../helm/values';
import { expecting, Fields, flag, listOf, named, oneOf, opaque, required, struct, text, texts } from '../util/shape';

/** One `--set-file` argument. */
export interface HelmFileParameter {
  /** The value's name, as for `helm --set-file`. */
  readonly name: string;

  /** The file whose text becomes the value. */
  readonly file: HelmValueFile;
}

/** A chart and how Helm renders it. */
export interface ArgoHelmOptions {
  /** The chart. */
  readonly chart: HelmChart;

  /**
   * The release's name.
   *
   * @default - the Application's name
   */
  readonly releaseName?: string;

  /**
   * Layers of values, merged by Helm's rules. A later layer wins.
   *
   * @default - none
   */
  readonly valueLayers?: HelmValues[];

  /**
   * One more layer, above `valueLayers`. Null deletes a chart's default; outside TypeScript and JavaScript, write `HelmValues.NULL`.
   *
   * @default - none
   */
  readonly values?: { [key: string]: any };

  /**
   * Values that are set to the Application's `appVersion`, above all layers, so that an image's tag cannot drift from it.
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
   * Pass over value files that do not exist.
   *
   * @default false
   */
  readonly ignoreMissingValueFiles?: boolean;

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

  /**
   * What the chart sees as `.Release.Namespace`. Needs Argo CD 2.13.
   *
   * @default - the destination's namespace
   */
  readonly releaseNamespace?: string;

  /**
   * Leave out the chart's `crds` folder.
   *
   * @default false
   */
  readonly skipCrds?: boolean;

  /**
   * Leave out the chart's tests. Needs Argo CD 2.14.
   *
   * @default false
   */
  readonly skipTests?: boolean;

  /**
   * Do not hold the values against the chart's schema. Needs Argo CD 2.14.
   *
   * @default false
   */
  readonly skipSchemaValidation?: boolean;

  /**
   * Send the repository's credentials to every domain that it points to.
   *
   * @default false
   */
  readonly passCredentials?: boolean;

  /**
   * The major version of Helm, such as `v3`.
   *
   * @default - Argo CD's own
   */
  readonly helmVersion?: string;

  /**
   * The Kubernetes version that the chart sees. Needs Argo CD 2.13.
   *
   * @default - the destination's
   */
  readonly kubeVersion?: string;

  /**
   * The API versions that the chart sees. Needs Argo CD 2.13.
   *
   * @default - the destination's
   */
  readonly apiVersions?: string[];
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

type ValueProp =
  | 'chart'
  | 'valueLayers'
  | 'values'
  | 'appVersionPaths'
  | 'valueFiles'
  | 'parameters'
  | 'fileParameters'
  | 'valuesFormat';

const SETTINGS: Fields<Omit<ArgoHelmOptions, ValueProp>> = {
  releaseName: text,
  releaseNamespace: named('namespace', text),
  ignoreMissingValueFiles: flag,
  skipCrds: flag,
  skipTests: flag,
  skipSchemaValidation: flag,
  passCredentials: flag,
  helmVersion: named('version', text),
  kubeVersion: text,
  apiVersions: texts,
};

/** The options that go into `helm` one for one. */
export const HELM_SETTINGS = struct(SETTINGS);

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
  ...SETTINGS,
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
