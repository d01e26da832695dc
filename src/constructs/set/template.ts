import {
  ArgoTemplateMetadata,
  TEMPLATE_METADATA,
  TEMPLATE_METADATA_SPEC,
  TemplateSpec,
} from '../../model/fields/template';
import { withAdditions } from '../../model/manifest';
import { Fields, flag, required, struct, text } from '../../util/shape';
import { toSpec } from '../../util/shape-writer';
import { buildSpec, SpecContext } from '../application/build-spec';
import { ArgoSourceHydrator, HYDRATOR } from '../application/hydrator';
import { ArgoSource, SOURCES } from '../application/source';
import { ArgoApplicationSpecOptions, SPEC_OPTIONS } from '../application/spec-options';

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

  /**
   * Take the `ArgoDefaults` of the set's scopes.
   *
   * @default - as the set's `useDefaults` says
   */
  readonly useDefaults?: boolean;
}

/**
 * What differs from the set's template for one generator.
 * What is absent or empty here comes from there, whatever default a prop states.
 */
export interface ArgoTemplateOverride extends ArgoTemplateOptions {
  /**
   * The Application's name.
   *
   * @default - that of the set's template
   */
  readonly name?: string;
}

const OPTIONS: Fields<ArgoTemplateOptions> = {
  ...SPEC_OPTIONS,
  sources: SOURCES,
  sourceHydrator: HYDRATOR,
  metadata: struct(TEMPLATE_METADATA),
};

export const TEMPLATE = struct<ArgoApplicationTemplate>(
  { ...OPTIONS, name: required(text), useDefaults: flag },
  { chart: 'sources: [ArgoSource.helm({ chart, values })]' },
);
export const TEMPLATE_OVERRIDE = struct<ArgoTemplateOverride>({ ...OPTIONS, name: text });

export function buildTemplate(template: ArgoTemplateOverride, context: SpecContext): TemplateSpec {
  const draft = buildSpec(template, { ...context, at: [...context.at, 'spec'] });
  const own = toSpec<TemplateSpec['metadata']>({ name: template.name, ...template.metadata }, TEMPLATE_METADATA_SPEC);
  return { metadata: withAdditions(own, draft), spec: draft.spec };
}

/** The CRD requires a project and a destination here too, and a default would override those of the set's template. */
export function buildOverride(override: ArgoTemplateOverride, context: SpecContext): TemplateSpec {
  const { metadata, spec } = buildTemplate(override, context);
  const project = override.project?.name ?? '';
  return { metadata, spec: { ...spec, project, destination: { ...override.destination } } };
}
