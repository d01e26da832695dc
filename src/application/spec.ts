/** An Application's spec, in Argo CD's spelling. */
import { DIRECTORY, KUSTOMIZE, PLUGIN } from './source-options';
import { DESTINATION, ArgoDestination, ArgoIgnoreDifference, ArgoInfo, IGNORE_DIFFERENCES, INFO } from './spec-options';
import {
  ArgoAutomatedSync,
  ArgoNamespaceMetadata,
  ArgoRetry,
  AUTOMATED,
  NAMESPACE_METADATA,
  RETRY,
} from './sync-policy';
import { ParameterSpec } from '../helm/parameter';
import { isMap, JsonMap, KeyPath } from '../util/json';
import { flag, integer, keepZero, listOf, opaque, required, struct, text, texts } from '../util/shape';

export interface HelmSpec {
  releaseName?: string;
  namespace?: string;
  version?: string;
  kubeVersion?: string;
  apiVersions?: string[];
  values?: string;
  valuesObject?: JsonMap;
  valueFiles?: string[];
  ignoreMissingValueFiles?: boolean;
  parameters?: ParameterSpec[];
  fileParameters?: { name: string; path: string }[];
  passCredentials?: boolean;
  skipCrds?: boolean;
  skipTests?: boolean;
  skipSchemaValidation?: boolean;
}

export interface SourceSpec {
  repoURL: string;
  targetRevision?: string;
  tagPrefix?: string;
  path?: string;
  chart?: string;
  name?: string;
  ref?: string;
  helm?: HelmSpec;
  directory?: { recurse?: boolean; include?: string; exclude?: string };
  kustomize?: object;
  plugin?: object;
}

export interface HydratorSpec {
  drySource: SourceSpec;
  syncSource: { targetBranch: string; path: string; repoURL?: string };
  hydrateTo?: { targetBranch: string };
}

export interface SyncPolicySpec {
  automated?: ArgoAutomatedSync;
  managedNamespaceMetadata?: ArgoNamespaceMetadata;
  retry?: ArgoRetry;
  syncOptions?: string[];
}

export interface ApplicationSpec {
  project: string;
  destination: ArgoDestination;
  source?: SourceSpec;
  sources?: SourceSpec[];
  sourceHydrator?: HydratorSpec;
  syncPolicy?: SyncPolicySpec;
  ignoreDifferences?: ArgoIgnoreDifference[];
  info?: ArgoInfo[];
  revisionHistoryLimit?: number;
}

const HELM_SPEC = struct<HelmSpec>({
  releaseName: text,
  namespace: text,
  version: text,
  kubeVersion: text,
  apiVersions: texts,
  values: text,
  valuesObject: opaque('a map', isMap),
  valueFiles: texts,
  ignoreMissingValueFiles: flag,
  parameters: listOf(struct<ParameterSpec>({ name: required(text), value: text, forceString: flag })),
  fileParameters: listOf(struct({ name: required(text), path: required(text) })),
  passCredentials: flag,
  skipCrds: flag,
  skipTests: flag,
  skipSchemaValidation: flag,
});

const SOURCE_SPEC = struct<SourceSpec>({
  repoURL: required(text),
  targetRevision: text,
  tagPrefix: text,
  path: text,
  chart: text,
  name: text,
  ref: text,
  helm: HELM_SPEC,
  directory: DIRECTORY,
  kustomize: KUSTOMIZE,
  plugin: keepZero(PLUGIN),
});

export const APPLICATION_SPEC = struct<ApplicationSpec>({
  project: required(text),
  destination: required(DESTINATION),
  source: SOURCE_SPEC,
  sources: listOf(SOURCE_SPEC),
  sourceHydrator: struct<HydratorSpec>({
    drySource: required(SOURCE_SPEC),
    syncSource: required(struct({ targetBranch: required(text), path: required(text), repoURL: text })),
    hydrateTo: struct({ targetBranch: required(text) }),
  }),
  syncPolicy: struct<SyncPolicySpec>({
    automated: AUTOMATED,
    managedNamespaceMetadata: NAMESPACE_METADATA,
    retry: RETRY,
    syncOptions: texts,
  }),
  ignoreDifferences: IGNORE_DIFFERENCES,
  info: INFO,
  revisionHistoryLimit: keepZero(integer),
});

export const IN_CLUSTER = 'https://kubernetes.default.svc';

export interface PlacedSource {
  readonly source: SourceSpec;
  readonly at: KeyPath;
}

/** The sources that Argo CD reads, each with its place in the spec. */
export function sourcesOf(spec: ApplicationSpec, at: KeyPath = ['spec']): PlacedSource[] {
  if (spec.sourceHydrator) {
    return [{ source: spec.sourceHydrator.drySource, at: [...at, 'sourceHydrator', 'drySource'] }];
  }
  if (spec.sources?.length) return spec.sources.map((source, i) => ({ source, at: [...at, 'sources', i] }));
  return spec.source ? [{ source: spec.source, at: [...at, 'source'] }] : [];
}

/** Whether the spec itself shows that Helm renders this source. */
export function isHelmSource(source: SourceSpec): boolean {
  return !source.plugin && Boolean(source.chart || (source.helm && source.path));
}

/** The `ref` that a value file's path starts with. `$ARGOCD_…` is a build variable and no ref. */
export function refOf(path: string): string | undefined {
  return /^\$(?!ARGOCD_|\{|\$)([^/]+)/.exec(path)?.[1];
}

/** One name for a destination's cluster, as far as the spec shows. */
export function clusterOf({ server, name }: ArgoDestination): string {
  return name === 'in-cluster' ? IN_CLUSTER : name || (server ?? '').replace(/\/+$/, '');
}

/** Beside `oci://` Argo CD ignores `chart`, which does no harm if the address ends in the chart's name. */
export function namesOciArtifact({ repoURL, chart }: SourceSpec): boolean {
  return Boolean(chart) && repoURL.startsWith('oci://') && repoURL.endsWith(`/${chart}`);
}

export function createsNamespace({ syncPolicy }: Pick<ApplicationSpec, 'syncPolicy'>): boolean {
  return syncPolicy?.syncOptions?.includes('CreateNamespace=true') ?? false;
}
