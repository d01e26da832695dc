import {
  ArgoClusterDecisionGeneratorProps,
  ArgoClusterGeneratorProps,
  ArgoGeneratorOptions,
  ArgoGitGeneratorProps,
  ArgoListGeneratorProps,
  ArgoPluginGeneratorProps,
  ArgoPullRequestGeneratorProps,
  ArgoScmProviderGeneratorProps,
  LABEL_SELECTOR,
  withCombinations,
} from './generator-options';
import { GeneratorSettings, GeneratorSpec } from './set-spec';
import { renderOverride, TEMPLATE_OVERRIDE } from './template';
import { SpecContext } from '../../application/render-spec';
import { Resolved } from '../../core/resolution';
import { captureValues } from '../../helm/capture';
import { findLoss } from '../../helm/lossless';
import { writeValues } from '../../helm/values-writer';
import { formatPath, within } from '../../util/errors';
import { JsonMap, KeyPath } from '../../util/json';
import { opaque, struct, toSpec } from '../../util/shape';
import { readProps } from '../../util/shape-reader';

/** Props for `ArgoGenerator.matrix`. */
export interface ArgoMatrixGeneratorProps extends ArgoGeneratorOptions {
  /** Two generators. The second can use the parameters of the first. */
  readonly generators: ArgoGenerator[];
}

/** Props for `ArgoGenerator.merge`. */
export interface ArgoMergeGeneratorProps extends ArgoGeneratorOptions {
  /** The base generator, and then those that override its results. */
  readonly generators: ArgoGenerator[];

  /** The parameters by which results are matched. */
  readonly mergeKeys: string[];
}

export const GENERATOR = opaque(
  'an ArgoGenerator, such as ArgoGenerator.list(...)',
  (value) => value instanceof ArgoGenerator,
);

const SHAPES = Object.fromEntries(
  Object.entries(withCombinations(GENERATOR)).map(([kind, fields]) => [
    kind,
    {
      settings: struct(fields),
      props: struct({ ...fields, postSelector: LABEL_SELECTOR, template: TEMPLATE_OVERRIDE }),
    },
  ]),
);

type AnyProps = ArgoGeneratorOptions &
  Partial<
    Pick<
      ArgoListGeneratorProps & ArgoPluginGeneratorProps & ArgoMatrixGeneratorProps,
      'elements' | 'input' | 'generators'
    >
  >;

/** Where an ApplicationSet gets the parameters of its Applications. A generator is immutable. */
export class ArgoGenerator {
  /** One Application for each element. */
  public static list(props: ArgoListGeneratorProps): ArgoGenerator {
    return new ArgoGenerator('list', props);
  }

  /** One for each cluster that Argo CD knows. */
  public static clusters(props: ArgoClusterGeneratorProps = {}): ArgoGenerator {
    return new ArgoGenerator('clusters', props);
  }

  /** One for each matching folder or file of a git repository. */
  public static git(props: ArgoGitGeneratorProps): ArgoGenerator {
    return new ArgoGenerator('git', props);
  }

  /** One for each pair of results of two generators. */
  public static matrix(props: ArgoMatrixGeneratorProps): ArgoGenerator {
    return new ArgoGenerator('matrix', props);
  }

  /** One for each result of the first generator, with what later ones say of it. */
  public static merge(props: ArgoMergeGeneratorProps): ArgoGenerator {
    return new ArgoGenerator('merge', props);
  }

  /** One for each repository of an organization. */
  public static scmProvider(props: ArgoScmProviderGeneratorProps): ArgoGenerator {
    return new ArgoGenerator('scmProvider', props);
  }

  /** One for each open pull request. */
  public static pullRequest(props: ArgoPullRequestGeneratorProps): ArgoGenerator {
    return new ArgoGenerator('pullRequest', props);
  }

  /** One for each cluster that some other resource lists. */
  public static clusterDecisionResource(props: ArgoClusterDecisionGeneratorProps): ArgoGenerator {
    return new ArgoGenerator('clusterDecisionResource', props);
  }

  /** One for each result of a service of your own. */
  public static plugin(props: ArgoPluginGeneratorProps): ArgoGenerator {
    return new ArgoGenerator('plugin', props);
  }

  private readonly kind: string;
  private readonly props: AnyProps;
  /** A copy of the free-form data: `elements`, or a plugin's `parameters`. */
  private readonly data: JsonMap;

  private constructor(kind: string, props: AnyProps) {
    this.kind = kind;
    this.props = readProps(`ArgoGenerator.${kind}`, props, SHAPES[kind].props);
    this.data = within(
      `ArgoGenerator.${kind}`,
      () => captureValues({ elements: this.props.elements, parameters: this.props.input?.parameters }, []).data,
    );
  }

  /** @internal */
  public _render(context: SpecContext): GeneratorSpec {
    const {
      kind,
      props: { postSelector, template, generators },
    } = this;
    const at = [...context.at, kind];
    const settings = toSpec<GeneratorSettings>(this.props, SHAPES[kind].settings);
    if (generators) {
      settings.generators = generators.map((generator, i) =>
        generator._render({ ...context, at: [...at, 'generators', i] }),
      );
    }
    if (template) settings.template = renderOverride(template, { ...context, at: [...at, 'template'] });
    if (kind === 'list' || this.data.parameters) this.addData(settings, at, context);
    return { [kind]: settings, selector: postSelector && toSpec(postSelector, LABEL_SELECTOR) };
  }

  private addData(settings: GeneratorSettings, at: KeyPath, { resolution, dialect }: SpecContext): void {
    // A matrix runs its second generator's text as a template.
    const writeString = at.join('/').includes('matrix/generators/1/') ? dialect?.writeString : undefined;
    const { elements = [], parameters = {} } = captureValues(this.data, [], (value, path) =>
      resolution.one(value, [...at, ...path]),
    ).data;
    const loss = findLoss({
      [this.kind === 'list' ? 'elements' : 'parameters']: [this.kind === 'list' ? elements : parameters],
    });
    if (loss && (this.kind !== 'list' || settings.elementsYaml)) {
      throw new Error(
        `${formatPath([...at, loss.path[0], ...loss.path.slice(2)])} ${loss.reason}; ${this.kind === 'list' ? 'move that element into elementsYaml' : 'change it'}`,
      );
    }
    if (this.kind !== 'list') {
      Object.assign(settings, { input: { parameters: new Resolved(parameters) } });
    } else if (loss) {
      Object.assign(settings, {
        elements: [],
        elementsYaml: new Resolved(writeValues(elements as JsonMap[], writeString)),
      });
    }
    // Older CRDs require the field.
    else {
      Object.assign(settings, { elements: new Resolved(elements) });
    }
  }
}
