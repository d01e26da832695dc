import { APPLICATION_SPEC, ApplicationSpec } from './fields/application';
import { CARRIER_VERSIONS, EXTERNAL_SECRET_SPEC, SEALED_SECRET_SPEC } from './fields/carriers';
import { PROJECT_SPEC, ProjectSpec } from './fields/project';
import { CarrierKind } from './fields/secret-value';
import { SET_SPEC, SetSpec } from './fields/set';
import { unique } from '../util/collections';
import { JsonMap } from '../util/json';
import { confidential, flag, listOf, required, Shape, struct, text, textMap, texts } from '../util/shape';

export const API_VERSION = 'argoproj.io/v1alpha1';

/** The metadata that can be added to. */
export interface MetadataAdditions {
  annotations?: Record<string, string>;
  labels?: Record<string, string>;
  finalizers?: string[];
}

export interface ObjectMetadata extends MetadataAdditions {
  name: string;
  namespace?: string;
}

/** An object, in Argo CD's own spelling. */
export interface Manifest<Spec = object> {
  apiVersion: string;
  kind: string;
  metadata: ObjectMetadata;
  spec: Spec;
  /** A Secret has these in place of a spec. */
  stringData?: Record<string, string>;
  data?: Record<string, string>;
}

export interface SpecsByKind {
  Application: ApplicationSpec;
  ApplicationSet: SetSpec;
  AppProject: ProjectSpec;
}

export type ArgoKind = keyof SpecsByKind;

const OWNER_REFERENCE = struct({
  apiVersion: required(text),
  kind: required(text),
  name: required(text),
  uid: required(text),
  controller: flag,
  blockOwnerDeletion: flag,
});

/** As props give it, where the name is optional. */
export const METADATA = struct({
  name: text,
  namespace: text,
  labels: textMap,
  annotations: textMap,
  finalizers: texts,
  ownerReferences: listOf(OWNER_REFERENCE),
});

export const NAMED_METADATA = struct({ ...METADATA.fields, name: required(text) });

function manifestWith(spec: Shape): Shape {
  return struct({ apiVersion: text, kind: text, metadata: required(NAMED_METADATA), spec: required(spec) });
}

const SHAPES: Record<ArgoKind, Shape> = {
  Application: manifestWith(APPLICATION_SPEC),
  ApplicationSet: manifestWith(SET_SPEC),
  AppProject: manifestWith(PROJECT_SPEC),
};

function carrierWith(fields: Record<string, Shape>): Shape {
  return confidential(struct({ apiVersion: text, kind: text, metadata: required(NAMED_METADATA), ...fields }));
}

const CARRIER_SHAPES: Record<CarrierKind, Shape> = {
  Secret: carrierWith({ stringData: textMap, data: textMap }),
  ExternalSecret: carrierWith({ spec: required(EXTERNAL_SECRET_SPEC) }),
  SealedSecret: carrierWith({ spec: required(SEALED_SECRET_SPEC) }),
};

export const ARGO_KINDS = Object.keys(SHAPES) as ArgoKind[];

export function shapeOf(kind: string): Shape {
  return SHAPES[kind as ArgoKind] ?? CARRIER_SHAPES[kind as CarrierKind];
}

export function apiVersionOf(kind: string): string {
  return CARRIER_VERSIONS[kind as CarrierKind] ?? API_VERSION;
}

export function argoKindOf({ apiVersion, kind }: JsonMap): ArgoKind | undefined {
  return apiVersion === API_VERSION ? ARGO_KINDS.find((each) => each === kind) : undefined;
}

/** A copy of some metadata with more in it. The additions win. */
export function withAdditions<T extends MetadataAdditions>(metadata: T, additions: MetadataAdditions): T {
  const { annotations = {}, labels = {}, finalizers = [] } = additions;
  const merged = { ...metadata };
  if (Object.keys(annotations).length > 0) merged.annotations = { ...metadata.annotations, ...annotations };
  if (Object.keys(labels).length > 0) merged.labels = { ...metadata.labels, ...labels };
  if (finalizers.length > 0) merged.finalizers = unique([...(metadata.finalizers ?? []), ...finalizers]);
  return merged;
}

/** A copy of some metadata with the labels and annotations that it lacks. */
export function withInherited<T extends MetadataAdditions>(metadata: T, inherited: MetadataAdditions = {}): T {
  if (!inherited.labels && !inherited.annotations) return metadata;
  return withAdditions(withAdditions(metadata, inherited), metadata);
}
