import {
  Fields,
  flag,
  integerOrText,
  keepZero,
  listOf,
  mapOf,
  named,
  required,
  struct,
  text,
  textMap,
  texts,
} from '../util/shape';

/** What any source can carry. */
export interface ArgoSourceOptions {
  /**
   * A name for the UI and the history. Needs Argo CD 2.14.
   *
   * @default - `appVersion` for the first source, else none
   */
  readonly name?: string;

  /**
   * A name by which Helm sources of the same Application can read this repository's files.
   *
   * @default - none
   */
  readonly ref?: string;

  /**
   * Match a version range only against git tags that start with this. Needs Argo CD 3.5.
   *
   * @default - none
   */
  readonly tagPrefix?: string;
}

/** A folder of a repository. */
export interface ArgoGitSourceProps extends ArgoSourceOptions {
  /** The repository. */
  readonly url: string;

  /**
   * A branch, tag, commit or version range.
   *
   * @default "HEAD"
   */
  readonly revision?: string;

  /**
   * The folder, or `.` for the root.
   *
   * @default - none, which is valid only for a source that lends its files by `ref`
   */
  readonly path?: string;
}

/** A Jsonnet variable. */
export interface ArgoJsonnetVariable {
  /** Its name. */
  readonly name: string;

  /** Its value. */
  readonly value: string;

  /**
   * Read the value as Jsonnet.
   *
   * @default false
   */
  readonly code?: boolean;
}

/** How Jsonnet files are evaluated. */
export interface ArgoJsonnet {
  /**
   * External variables.
   *
   * @default - none
   */
  readonly extVars?: ArgoJsonnetVariable[];

  /**
   * Top-level arguments.
   *
   * @default - none
   */
  readonly tlas?: ArgoJsonnetVariable[];

  /**
   * Library folders, from the repository's root.
   *
   * @default - none
   */
  readonly libs?: string[];
}

/** A folder of plain manifests. */
export interface ArgoDirectorySourceProps extends ArgoGitSourceProps {
  /**
   * Read its subfolders too.
   *
   * @default false
   */
  readonly recurse?: boolean;

  /**
   * A glob of the files to read.
   *
   * @default - all
   */
  readonly include?: string;

  /**
   * A glob of the files to leave out.
   *
   * @default - none
   */
  readonly exclude?: string;

  /**
   * How Jsonnet files are evaluated.
   *
   * @default - with no variables
   */
  readonly jsonnet?: ArgoJsonnet;
}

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

/** An environment variable of a plugin. */
export interface ArgoPluginVariable {
  /** Its name. */
  readonly name: string;

  /** Its value. */
  readonly value: string;
}

/** A parameter of a plugin. */
export interface ArgoPluginParameter {
  /**
   * Its name.
   *
   * @default - none
   */
  readonly name?: string;

  /**
   * Its value, if that is a string.
   *
   * @default - none
   */
  readonly stringValue?: string;

  /**
   * Its value, if that is a list.
   *
   * @default - none
   */
  readonly arrayValue?: string[];

  /**
   * Its value, if that is a map.
   *
   * @default - none
   */
  readonly mapValue?: { [key: string]: string };
}

/** A folder or a chart that a config management plugin renders. */
export interface ArgoPluginSourceProps extends ArgoGitSourceProps {
  /**
   * The plugin.
   *
   * @default - the first that claims the folder
   */
  readonly pluginName?: string;

  /**
   * Its environment variables.
   *
   * @default - none
   */
  readonly env?: ArgoPluginVariable[];

  /**
   * Its parameters.
   *
   * @default - none
   */
  readonly parameters?: ArgoPluginParameter[];

  /**
   * A chart's name, in place of `path`, where `url` is a Helm repository.
   *
   * @default - none
   */
  readonly chart?: string;
}

type Own<T> = Omit<T, keyof ArgoGitSourceProps | 'chart'>;

export const SOURCE_OPTIONS: Fields<ArgoSourceOptions> = { name: text, ref: text, tagPrefix: text };

export const GIT_SOURCE = struct<ArgoGitSourceProps>({
  url: named('repoURL', required(text)),
  revision: named('targetRevision', text),
  path: text,
  ...SOURCE_OPTIONS,
});

const JSONNET_VARIABLES = listOf(
  struct<ArgoJsonnetVariable>({ name: required(text), value: required(text), code: flag }),
);

export const DIRECTORY = struct<Own<ArgoDirectorySourceProps>>({
  recurse: flag,
  include: text,
  exclude: text,
  jsonnet: struct<ArgoJsonnet>({ extVars: JSONNET_VARIABLES, tlas: JSONNET_VARIABLES, libs: texts }),
});

export const KUSTOMIZE = struct<Own<ArgoKustomizeSourceProps>>({
  namePrefix: text,
  nameSuffix: text,
  namespace: text,
  images: texts,
  replicas: listOf(struct<ArgoKustomizeReplica>({ name: required(text), count: required(integerOrText) })),
  patches: listOf(
    struct<ArgoKustomizePatch>({
      target: keepZero(
        struct<ArgoKustomizeTarget>({
          group: text,
          version: text,
          kind: text,
          name: text,
          namespace: text,
          labelSelector: text,
          annotationSelector: text,
        }),
      ),
      patch: text,
      path: text,
      options: mapOf(flag),
    }),
  ),
  components: texts,
  ignoreMissingComponents: flag,
  commonLabels: textMap,
  forceCommonLabels: flag,
  labelWithoutSelector: flag,
  labelIncludeTemplates: flag,
  commonAnnotations: textMap,
  forceCommonAnnotations: flag,
  commonAnnotationsEnvsubst: flag,
  kustomizeVersion: named('version', text),
  kubeVersion: text,
  apiVersions: texts,
});

export const PLUGIN = struct<Own<ArgoPluginSourceProps>>({
  pluginName: named('name', text),
  env: listOf(struct<ArgoPluginVariable>({ name: required(text), value: required(text) })),
  parameters: listOf(
    struct<ArgoPluginParameter>({
      name: text,
      stringValue: named('string', keepZero(text)),
      arrayValue: named('array', keepZero(texts)),
      mapValue: named('map', keepZero(textMap)),
    }),
  ),
});
