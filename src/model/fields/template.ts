import { APPLICATION_SPEC, ApplicationSpec } from './application';
import { Fields, required, Spelled, struct, text, textMap, texts } from '../../util/shape';

/** The metadata of generated Applications, apart from their name. */
export interface ArgoTemplateMetadata {
  /**
   * Labels.
   *
   * @default - none
   */
  readonly labels?: { [key: string]: string };

  /**
   * Annotations.
   *
   * @default - none
   */
  readonly annotations?: { [key: string]: string };

  /**
   * Finalizers.
   *
   * @default - the cascade finalizer, unless the set preserves resources
   */
  readonly finalizers?: string[];

  /**
   * Argo CD ignores this, and puts them in the set's namespace.
   *
   * @default - none
   */
  readonly namespace?: string;
}

export interface TemplateSpec {
  metadata: Spelled<ArgoTemplateMetadata> & { name?: string };
  spec: ApplicationSpec;
}

export const TEMPLATE_METADATA: Fields<ArgoTemplateMetadata> = {
  labels: textMap,
  annotations: textMap,
  finalizers: texts,
  namespace: text,
};
export const TEMPLATE_METADATA_SPEC = struct({ name: text, ...TEMPLATE_METADATA });

export const TEMPLATE_SPEC = struct<TemplateSpec>({
  metadata: required(TEMPLATE_METADATA_SPEC),
  spec: required(APPLICATION_SPEC),
});
