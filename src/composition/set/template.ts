import { ArgoSourceHydrator, HYDRATOR } from '../../application/hydrator';
import { renderSpec, SpecContext } from '../../application/render-spec';
import { ArgoSource, SOURCES } from '../../application/source';
import { APPLICATION_SPEC, ApplicationSpec } from '../../application/spec';
import { ArgoApplicationSpecOptions, SPEC_OPTIONS } from '../../application/spec-options';
import { DerivedMetadata, withDerived } from '../../core/manifest';
import { Fields, required, struct, text, textMap, texts, toSpec } from '../../util/shape';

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

/** What a template and an override of it share. Any string may hold `{{ }}`. */
export interface ArgoTemplateOptions extends ArgoApplicationSpecOptions {
  /**
   * Where the manifests come from.
   *
   * @default - `sourceHydrator`, a generator's template or `templatePatch` says
   */
  readonly sources?: ArgoSource[];

  /**
   * Have Argo CD commit rendered manifests to git, and sync from there.
   *
   * @default - none
   */
  readonly sourceHydrator?: ArgoSourceHydrator;

  /**
   * Labels and annotations.
   *
   * @default - none
   */
  readonly metadata?: ArgoTemplateMetadata;
}

/** The Application that is made for each set of parameters. */
export interface ArgoApplicationTemplate extends ArgoTemplateOptions {
  /** Its name, such as `web-{{ .name }}`. */
  readonly name: string;
}

/** What differs from the set's template for one generator. What is absent or empty here comes from there, whatever default a prop states. */
export interface ArgoTemplateOverride extends ArgoTemplateOptions {
  /**
   * The Application's name.
   *
   * @default - that of the set's template
   */
  readonly name?: string;
}

export interface TemplateSpec {
  metadata: DerivedMetadata & { name?: string; namespace?: string };
  spec: ApplicationSpec;
}

const METADATA: Fields<ArgoTemplateMetadata> = {
  labels: textMap,
  annotations: textMap,
  finalizers: texts,
  namespace: text,
};
const OPTIONS: Fields<ArgoTemplateOptions> = {
  ...SPEC_OPTIONS,
  sources: SOURCES,
  sourceHydrator: HYDRATOR,
  metadata: struct(METADATA),
};
const METADATA_SPEC = struct({ name: text, ...METADATA });

export const TEMPLATE = struct<ArgoApplicationTemplate>(
  { ...OPTIONS, name: required(text) },
  { chart: 'sources: [ArgoSource.helm({ chart, values })]' },
);
export const TEMPLATE_OVERRIDE = struct<ArgoTemplateOverride>({ ...OPTIONS, name: text });
export const TEMPLATE_SPEC = struct<TemplateSpec>({
  metadata: required(METADATA_SPEC),
  spec: required(APPLICATION_SPEC),
});

export function renderTemplate(template: ArgoTemplateOverride, context: SpecContext): TemplateSpec {
  const rendered = renderSpec(template, { ...context, at: [...context.at, 'spec'] });
  return {
    metadata: withDerived(toSpec({ name: template.name, ...template.metadata }, METADATA_SPEC), rendered),
    spec: rendered.spec,
  };
}

/** The CRD requires a project and a destination here too, and a default would override those of the set's template. */
export function renderOverride(override: ArgoTemplateOverride, context: SpecContext): TemplateSpec {
  const { metadata, spec } = renderTemplate(override, context);
  return {
    metadata,
    spec: { ...spec, project: override.project?.name ?? '', destination: { ...override.destination } },
  };
}
