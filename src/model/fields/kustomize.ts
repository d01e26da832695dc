import { ArgoGitSourceProps, ToolSettings } from './git';
import {
  flag,
  integerOrText,
  keepZero,
  listOf,
  mapOf,
  named,
  required,
  since,
  Spelled,
  struct,
  text,
  textMap,
  texts,
} from '../../util/shape';

/** The objects that a Kustomize patch applies to. */
export interface ArgoKustomizeTarget {
  /**
   * Their API group.
   *
   * @default - any
   */
  readonly group?: string;

  /**
   * Their API version.
   *
   * @default - any
   */
  readonly version?: string;

  /**
   * Their kind.
   *
   * @default - any
   */
  readonly kind?: string;

  /**
   * Their name.
   *
   * @default - any
   */
  readonly name?: string;

  /**
   * Their namespace.
   *
   * @default - any
   */
  readonly namespace?: string;

  /**
   * A selector of their labels.
   *
   * @default - any
   */
  readonly labelSelector?: string;

  /**
   * A selector of their annotations.
   *
   * @default - any
   */
  readonly annotationSelector?: string;
}

/** A Kustomize patch. */
export interface ArgoKustomizePatch {
  /**
   * The patch itself.
   *
   * @default - `path` is used
   */
  readonly patch?: string;

  /**
   * A file that holds it.
   *
   * @default - `patch` is used
   */
  readonly path?: string;

  /**
   * The objects that it applies to.
   *
   * @default - those that it names
   */
  readonly target?: ArgoKustomizeTarget;

  /**
   * Options, such as `allowNameChange`.
   *
   * @default - none
   */
  readonly options?: { [name: string]: boolean };
}

/** A workload's number of replicas. */
export interface ArgoKustomizeReplica {
  /** The workload's name. */
  readonly name: string;

  /** The number, or in an ApplicationSet a template for it. */
  readonly count: number | string;
}

/** A folder that Kustomize builds. */
export interface ArgoKustomizeSourceProps extends ArgoGitSourceProps {
  /**
   * Put before each object's name.
   *
   * @default - none
   */
  readonly namePrefix?: string;

  /**
   * Put after each object's name.
   *
   * @default - none
   */
  readonly nameSuffix?: string;

  /**
   * The namespace of all objects. Needs Argo CD 2.7.
   *
   * @default - as the kustomization says
   */
  readonly namespace?: string;

  /**
   * Image overrides, such as `nginx=nginx:1.27`.
   *
   * @default - none
   */
  readonly images?: string[];

  /**
   * Replica overrides. Needs Argo CD 2.7.
   *
   * @default - none
   */
  readonly replicas?: ArgoKustomizeReplica[];

  /**
   * Patches. Needs Argo CD 2.9.
   *
   * @default - none
   */
  readonly patches?: ArgoKustomizePatch[];

  /**
   * Component folders. Needs Argo CD 2.10.
   *
   * @default - none
   */
  readonly components?: string[];

  /**
   * Pass over components that do not exist. Needs Argo CD 3.0.
   *
   * @default false
   */
  readonly ignoreMissingComponents?: boolean;

  /**
   * Labels for all objects.
   *
   * @default - none
   */
  readonly commonLabels?: { [key: string]: string };

  /**
   * Let `commonLabels` replace the kustomization's own.
   *
   * @default false
   */
  readonly forceCommonLabels?: boolean;

  /**
   * Keep `commonLabels` out of selectors. Needs Argo CD 2.11.
   *
   * @default false
   */
  readonly labelWithoutSelector?: boolean;

  /**
   * With `labelWithoutSelector`, still put `commonLabels` on pod templates. Needs Argo CD 3.0.
   *
   * @default false
   */
  readonly labelIncludeTemplates?: boolean;

  /**
   * Annotations for all objects.
   *
   * @default - none
   */
  readonly commonAnnotations?: { [key: string]: string };

  /**
   * Let `commonAnnotations` replace the kustomization's own.
   *
   * @default false
   */
  readonly forceCommonAnnotations?: boolean;

  /**
   * Substitute build variables in `commonAnnotations`. Needs Argo CD 2.7.
   *
   * @default false
   */
  readonly commonAnnotationsEnvsubst?: boolean;

  /**
   * A version of Kustomize that the installation has.
   *
   * @default - the bundled one
   */
  readonly kustomizeVersion?: string;

  /**
   * The Kubernetes version that Helm charts see. Needs Argo CD 2.13.
   *
   * @default - the destination's
   */
  readonly kubeVersion?: string;

  /**
   * The API versions that Helm charts see. Needs Argo CD 2.13.
   *
   * @default - the destination's
   */
  readonly apiVersions?: string[];
}

export type KustomizeSpec = Spelled<ToolSettings<ArgoKustomizeSourceProps>, { kustomizeVersion: 'version' }>;

const TARGET = struct<ArgoKustomizeTarget>({
  group: text,
  version: text,
  kind: text,
  name: text,
  namespace: text,
  labelSelector: text,
  annotationSelector: text,
});
const PATCH = struct<ArgoKustomizePatch>({ target: keepZero(TARGET), patch: text, path: text, options: mapOf(flag) });
const REPLICA = struct<ArgoKustomizeReplica>({ name: required(text), count: required(integerOrText) });

export const KUSTOMIZE = struct<ToolSettings<ArgoKustomizeSourceProps>>({
  namePrefix: text,
  nameSuffix: text,
  namespace: since('2.7', text),
  images: texts,
  replicas: since('2.7', listOf(REPLICA)),
  patches: since('2.9', listOf(PATCH)),
  components: since('2.10', texts),
  ignoreMissingComponents: since('3.0', flag),
  commonLabels: textMap,
  forceCommonLabels: flag,
  labelWithoutSelector: since('2.11', flag),
  labelIncludeTemplates: since('3.0', flag),
  commonAnnotations: textMap,
  forceCommonAnnotations: flag,
  commonAnnotationsEnvsubst: since('2.7', flag),
  kustomizeVersion: named('version', text),
  kubeVersion: since('2.13', text),
  apiVersions: since('2.13', texts),
});
