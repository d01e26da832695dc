import { ApiObjectMetadata } from 'cdk8s';
import { Construct } from 'constructs';
import { ArgoGenerator, GENERATOR } from './generator';
import { checkDeletion, checkSet } from './set-checks';
import { ArgoApplicationSetOptions, SET_OPTIONS, SET_SPEC, SetSpec } from './set-spec';
import { ArgoApplicationTemplate, renderTemplate, TEMPLATE } from './template';
import { checkTemplates } from './template-checks';
import { GO_TEMPLATES, OLD_TEMPLATES } from './template-text';
import { SYNC_WAVE } from '../../application/annotations';
import { checkDuplicates } from '../../application/duplicate-checks';
import { ArgoInstance } from '../../core/instance';
import { Manifest, METADATA } from '../../core/manifest';
import { Report } from '../../core/report';
import { ArgoResource, readConstructProps, RenderContext, Rendered } from '../../core/resource';
import { Tree } from '../../core/tree';
import { integer, listOf, required, Shape, struct, toSpec } from '../../util/shape';
import { checkHelmFormat } from '../helm-format-checks';

/** Props for `ArgoApplicationSet`. */
export interface ArgoApplicationSetProps extends ArgoApplicationSetOptions {
  /** Where the parameters come from. The results of several are added together. */
  readonly generators: ArgoGenerator[];

  /** The Application that is made for each set of parameters. */
  readonly template: ArgoApplicationTemplate;

  /**
   * The set's own metadata.
   *
   * @default - the construct's id for a name, in Argo CD's namespace
   */
  readonly metadata?: ApiObjectMetadata;

  /**
   * The set's own place in its parent's sync.
   *
   * @default 0
   */
  readonly syncWave?: number;
}

const OPTIONS = struct(SET_OPTIONS);
const PROPS = struct<ArgoApplicationSetProps>(
  {
    ...SET_OPTIONS,
    generators: required(listOf(GENERATOR)),
    template: required(TEMPLATE),
    metadata: METADATA,
    syncWave: integer,
  },
  {
    name: 'metadata.name for the set, or template.name',
    preserveResourcesOnDeletion: 'syncPolicy.preserveResourcesOnDeletion',
  },
);

/**
 * Has Argo CD make one Application for each result of some generators.
 *
 * Deleting the set deletes those Applications and their workloads, unless `syncPolicy.preserveResourcesOnDeletion` is set.
 */
export class ArgoApplicationSet extends ArgoResource {
  private readonly props: ArgoApplicationSetProps;

  constructor(scope: Construct, id: string, props: ArgoApplicationSetProps) {
    const given = readConstructProps(scope, id, props, PROPS);
    super(scope, id, 'ApplicationSet', given.metadata);
    this.props = given;
    if (given.syncWave !== undefined) {
      this.metadata.addAnnotation(SYNC_WAVE, String(this._context().resolution.one(given.syncWave, [])));
    }
    Tree.of(this).add(this, checkDuplicates, checkHelmFormat);
  }

  /** @internal */
  public get _options(): ArgoApplicationTemplate {
    return this.props.template;
  }

  /** @internal */
  protected get _specShape(): Shape {
    return SET_SPEC;
  }

  /** @internal */
  protected _render(given: RenderContext): Rendered {
    const { generators, template, goTemplate = true } = this.props;
    const context = { ...given, dialect: goTemplate ? GO_TEMPLATES : OLD_TEMPLATES };
    const goTemplateOptions =
      this.props.goTemplateOptions ?? (goTemplate && !given.instance._isBefore('2.8') ? ['missingkey=error'] : []);
    return {
      spec: {
        ...toSpec<object>({ ...this.props, goTemplate, goTemplateOptions }, OPTIONS),
        generators: generators.map((generator, i) => generator._render({ ...context, at: ['spec', 'generators', i] })),
        template: renderTemplate(template, { ...context, at: ['spec', 'template'] }),
      },
    };
  }

  /** @internal */
  protected _check(manifest: Manifest, instance: ArgoInstance, report: Report): void {
    const spec = manifest.spec as SetSpec;
    checkSet(spec, instance, report);
    checkTemplates(spec, report);
    checkDeletion(spec, this.props, report);
  }
}
