import { ApiObjectMetadata, OwnerReference } from 'cdk8s';
import { flag, listOf, required, struct, text, textMap, texts } from '../util/shape';

export const API_VERSION = 'argoproj.io/v1alpha1';

/** The metadata that a construct derives from its props. */
export interface DerivedMetadata {
  annotations?: Record<string, string>;
  labels?: Record<string, string>;
  finalizers?: string[];
}

export interface ObjectMetadata extends DerivedMetadata {
  name: string;
  namespace?: string;
}

/** An object as it is written out. */
export interface Manifest<Spec = object> {
  apiVersion: string;
  kind: string;
  metadata: ObjectMetadata;
  spec: Spec;
}

type MetadataProp = 'name' | 'namespace' | 'labels' | 'annotations' | 'finalizers' | 'ownerReferences';

export const METADATA = struct<Pick<ApiObjectMetadata, MetadataProp>>({
  name: text,
  namespace: text,
  labels: textMap,
  annotations: textMap,
  finalizers: texts,
  ownerReferences: listOf(
    struct<OwnerReference>({
      apiVersion: required(text),
      kind: required(text),
      name: required(text),
      uid: required(text),
      controller: flag,
      blockOwnerDeletion: flag,
    }),
  ),
});

export const NAMED_METADATA = struct({ ...METADATA.fields, name: required(text) });

/** Adds what the props derive to `base`. The props win. */
export function withDerived<T extends DerivedMetadata>(
  base: T,
  { annotations, labels, finalizers }: DerivedMetadata,
): T {
  if (annotations && Object.keys(annotations).length > 0) base.annotations = { ...base.annotations, ...annotations };
  if (labels && Object.keys(labels).length > 0) base.labels = { ...base.labels, ...labels };
  if (finalizers?.length) base.finalizers = [...new Set([...(base.finalizers ?? []), ...finalizers])];
  return base;
}
