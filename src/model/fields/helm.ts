import { isMap, JsonMap } from '../../util/json';
import { Fields, flag, listOf, named, opaque, required, since, Spelled, struct, text, texts } from '../../util/shape';

/**
 * The props of `ArgoHelmOptions` that go into `helm` one for one.
 * @internal
 */
export interface HelmSettings {
  /**
   * The release's name.
   *
   * @default - the Application's name
   */
  readonly releaseName?: string;

  /**
   * What the chart sees as `.Release.Namespace`. Needs Argo CD 2.13.
   *
   * @default - the destination's namespace
   */
  readonly releaseNamespace?: string;

  /**
   * Pass over value files that do not exist.
   *
   * @default false
   */
  readonly ignoreMissingValueFiles?: boolean;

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

export const HELM_SETTINGS: Fields<HelmSettings> = {
  releaseName: text,
  releaseNamespace: named('namespace', since('2.13', text)),
  ignoreMissingValueFiles: flag,
  skipCrds: flag,
  skipTests: since('2.14', flag),
  skipSchemaValidation: since('2.14', flag),
  passCredentials: flag,
  helmVersion: named('version', text),
  kubeVersion: since('2.13', text),
  apiVersions: since('2.13', texts),
};

export interface ParameterSpec {
  readonly name: string;
  readonly value?: string;
  readonly forceString?: boolean;
}

interface HelmValuesSpec {
  values?: string;
  valuesObject?: JsonMap;
  valueFiles?: string[];
  parameters?: ParameterSpec[];
  fileParameters?: { name: string; path: string }[];
}

export type HelmSpec = Spelled<HelmSettings, { releaseNamespace: 'namespace'; helmVersion: 'version' }> &
  HelmValuesSpec;

export const HELM = struct<HelmSettings & HelmValuesSpec>({
  ...HELM_SETTINGS,
  values: text,
  valuesObject: since('2.8', opaque('a map', isMap)),
  valueFiles: texts,
  parameters: listOf(struct<ParameterSpec>({ name: required(text), value: text, forceString: flag })),
  fileParameters: listOf(struct({ name: required(text), path: required(text) })),
});
