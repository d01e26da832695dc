import { ApiObjectMetadata, ApiObjectMetadataDefinition } from 'cdk8s';
import { Construct } from 'constructs';
import { ArgoApiObject } from './api-object';
import { ArgoCheck } from './check';
import { ArgoInstance, instanceOf, NO_INSTANCE } from './instance';
import { API_VERSION, DerivedMetadata, Manifest, NAMED_METADATA, ObjectMetadata, withDerived } from './manifest';
import { checkObject } from './object-checks';
import { applyPatches } from './patches';
import { Finding, formatFinding, Report } from './report';
import { Resolution } from './resolution';
import { nearestChart, Tree } from './tree';
import { messageOf, quote } from '../util/errors';
import { copyJson } from '../util/json';
import { Shape } from '../util/shape';
import { readProps, readSpec } from '../util/shape-reader';

export interface RenderContext {
  readonly instance: ArgoInstance;
  readonly resolution: Resolution;
}

export interface Rendered<Spec = object> extends DerivedMetadata {
  readonly spec: Spec;
}

interface Outcome {
  readonly revision: number;
  /** Absent if it could not be made; a finding then says why. */
  readonly manifest?: Manifest;
  readonly findings: Finding[];
  /** Whether a `Lazy` or a resolver had a part in it. */
  readonly volatile: boolean;
}

/**
 * The base of Applications, ApplicationSets and projects. Do not extend it yourself.
 *
 * Its default child is an `ApiObject`, so `ApiObject.of(x).addJsonPatch(...)` works.
 */
export abstract class ArgoResource extends Construct {
  /** `metadata.name`, else the construct's id. */
  public readonly name: string;

  private readonly apiObject: ArgoApiObject;
  private readonly tree: Tree;
  private readonly hasOwnNamespace: boolean;
  private outcome?: Outcome;

  protected constructor(scope: Construct, id: string, kind: string, metadata?: ApiObjectMetadata) {
    requireChart(scope, id);
    super(scope, id);
    this.name = metadata?.name ?? id;
    this.hasOwnNamespace = metadata?.namespace !== undefined;
    this.apiObject = new ArgoApiObject(this, kind, Object.assign({}, metadata, { name: this.name }), () =>
      this._output(),
    );
    this.tree = Tree.of(this);
    this.tree.add(this, checkResources);
  }

  /** For adding labels, annotations and finalizers. */
  public get metadata(): ApiObjectMetadataDefinition {
    return this.apiObject.metadata;
  }

  /** The object's own namespace: `metadata.namespace`, else the instance's, else `argocd`. */
  public get namespace(): string {
    return this.apiObject.metadata.namespace!;
  }

  /** @internal */
  public get _kind(): string {
    return this.apiObject.kind;
  }

  /** @internal */
  protected abstract _render(context: RenderContext): Rendered;

  /** @internal */
  protected abstract _check(manifest: Manifest, instance: ArgoInstance, report: Report): void;

  /** @internal */
  protected abstract get _specShape(): Shape;

  /**
   * The manifest, patches included, for checks to read. Absent if it cannot be made.
   * @internal
   */
  public get _manifest(): Manifest | undefined {
    return this.current().manifest;
  }

  /** @internal */
  public get _findings(): Finding[] {
    return this.current().findings;
  }

  /**
   * A checked copy of the manifest.
   * @internal
   */
  public _output(): Manifest {
    const earlier = this.outcome;
    if (earlier?.volatile && earlier.revision === this.tree.revision) {
      this.outcome = this.build();
      if (JSON.stringify(earlier.manifest) !== JSON.stringify(this.outcome.manifest)) this.tree.recheck();
    }
    const { manifest, findings } = this.current();
    const errors = this.tree.announce(findings);
    if (errors.length > 0) throw new Error(errors.map(formatFinding).join('\n'));
    return copyJson(manifest!, !process.env.CDK8S_DISABLE_SORT);
  }

  /** @internal */
  public _context(): RenderContext {
    return { instance: instanceOf(this), resolution: new Resolution(this.apiObject) };
  }

  private current(): Outcome {
    if (this.outcome?.revision !== this.tree.revision) this.outcome = this.build();
    return this.outcome;
  }

  private build(): Outcome {
    const context = this._context();
    const findings: Finding[] = [];
    let manifest: Manifest | undefined;
    try {
      manifest = this.assemble(context);
    } catch (error) {
      findings.push({ isError: true, constructs: [this], message: messageOf(error) });
    }
    if (manifest) {
      const report = new Report(findings, [this]);
      checkObject(manifest, report);
      this.checkChartNamespace(context.instance, report);
      this._check(manifest, context.instance, report);
    }
    const volatile =
      context.resolution.replaced || context.resolution.hasCustomResolvers || this.apiObject.metadata.hasTokens;
    return { revision: this.tree.revision, manifest, findings, volatile };
  }

  private assemble(context: RenderContext): Manifest {
    const rendered = this._render(context);
    const { jsonPatches, kind, metadata: own } = this.apiObject;
    const metadata = withDerived(
      own.isBare ? { name: this.name, namespace: own.namespace } : (own.toJson() as ObjectMetadata),
      rendered,
    );
    const resolved = context.resolution.all({ apiVersion: API_VERSION, kind, metadata, spec: rendered.spec });
    const manifest = jsonPatches.length > 0 ? applyPatches(resolved, jsonPatches) : resolved;

    // Patches and resolvers can write anything, and the checks rely on the types. New fields are what patches are for.
    const isRaw = jsonPatches.length > 0 || context.resolution.replaced;
    if (isRaw || !own.isBare) readSpec(manifest.metadata, NAMED_METADATA, ['metadata'], () => {});
    if (isRaw) readSpec(manifest.spec, this._specShape, ['spec'], () => {});
    context.resolution.decorate(manifest.metadata);
    return manifest;
  }

  private checkChartNamespace(instance: ArgoInstance, report: Report): void {
    const chart = this.apiObject.chart;
    if (
      this.hasOwnNamespace ||
      instance !== NO_INSTANCE ||
      (chart.namespace ?? instance.namespace) === instance.namespace
    ) {
      return;
    }
    report
      .on(chart, this)
      .warn(
        ArgoCheck.CHART_NAMESPACE,
        `its Argo CD objects go to the namespace "argocd" and not to the Chart's ${quote(String(chart.namespace))}, where Argo CD would ignore them; apply an ArgoInstance or set metadata.namespace`,
      );
  }
}

function checkResources(tree: Tree, _report: Report, findings: Finding[]): void {
  for (const resource of tree.all(ArgoResource)) findings.push(...resource._findings);
}

class Checked {
  constructor(public readonly props: object) {}
}

/** Props that a subclass has checked, for its base class to take as they are. */
export function checked<T extends object>(props: T): T {
  return new Checked(props) as T;
}

/** Checks a construct's props before it joins the tree, so that a refusal leaves nothing behind. */
export function readConstructProps<T>(scope: Construct, id: string, props: T, shape: Shape): T {
  return props instanceof Checked ? (props.props as T) : readProps(pathOf(scope, id), props, shape);
}

export function pathOf(scope: Construct, id: string): string {
  if (!Construct.isConstruct(scope)) throw new Error(`${id}: the first argument must be a construct, such as a Chart`);
  return scope.node.path ? `${scope.node.path}/${id}` : id;
}

export function requireChart(scope: Construct, id: string): void {
  if (!Construct.isConstruct(scope) || !nearestChart(scope)) {
    throw new Error(`${pathOf(scope, id)}: it must be inside a Chart; pass a Chart as its scope`);
  }
}
