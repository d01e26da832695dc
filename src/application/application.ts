import { ApiObjectMetadata } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { SYNC_WAVE } from './annotations';
import { checkCascades } from './cascade-checks';
import { checkDependencies } from './dependency-checks';
import { checkDuplicates } from './duplicate-checks';
import { ArgoSourceHydrator, HYDRATOR } from './hydrator';
import { renderSpec, SpecInput } from './render-spec';
import { ArgoSource, SOURCES } from './source';
import { APPLICATION_SPEC, ApplicationSpec } from './spec';
import { checkSpec, checkTrackedName } from './spec-checks';
import { ArgoApplicationSpecOptions, ArgoIgnoreDifference, SPEC_OPTIONS } from './spec-options';
import { computedWave } from './waves';
import { ArgoInstance } from '../core/instance';
import { Manifest, METADATA } from '../core/manifest';
import { ALL_KNOWN } from '../core/object-checks';
import { Report } from '../core/report';
import { ArgoResource, pathOf, readConstructProps, RenderContext, Rendered } from '../core/resource';
import { Tree } from '../core/tree';
import { Fields, integer, listOf, opaque, Shape, struct } from '../util/shape';
import { readArgument } from '../util/shape-reader';

/** An Application that others can depend on. */
export interface IArgoApplication extends IConstruct {
  /** The Application's name. */
  readonly name: string;
}

/** What every kind of Application takes. */
export interface ArgoApplicationOptions extends ArgoApplicationSpecOptions {
  /**
   * The object's own metadata.
   *
   * @default - the construct's id for a name, in Argo CD's namespace
   */
  readonly metadata?: ApiObjectMetadata;

  /**
   * Its place in its parent's sync. Lower waves go first.
   *
   * @default - after everything in `dependsOn`, else 0
   */
  readonly syncWave?: number;

  /**
   * Siblings under one parent that must be synced and healthy first.
   *
   * This becomes sync waves, which need the health check of `ArgoSettings`.
   *
   * @default - none
   */
  readonly dependsOn?: IArgoApplication[];
}

/** Props for `ArgoApplication`. Give `sources` or `sourceHydrator`. */
export interface ArgoApplicationProps extends ArgoApplicationOptions {
  /**
   * Where the manifests come from.
   *
   * @default - `sourceHydrator` is used
   */
  readonly sources?: ArgoSource[];

  /**
   * Have Argo CD commit rendered manifests to git, and sync from there.
   *
   * @default - `sources` is used
   */
  readonly sourceHydrator?: ArgoSourceHydrator;
}

export const APPLICATION = opaque('an Application construct', (value) => value instanceof ArgoApplication);
const APPLICATIONS = listOf(APPLICATION);

export const APPLICATION_OPTIONS: Fields<ArgoApplicationOptions> = {
  ...SPEC_OPTIONS,
  metadata: METADATA,
  syncWave: integer,
  dependsOn: APPLICATIONS,
};
export const APPLICATION_ELSEWHERE = {
  name: 'metadata.name',
  namespace: 'destination.namespace for the workload, or metadata.namespace for the Application',
  labels: 'metadata.labels',
  annotations: 'metadata.annotations',
  finalizers: 'deletionPolicy',
};
const PROPS = struct<ArgoApplicationProps>(
  { ...APPLICATION_OPTIONS, sources: SOURCES, sourceHydrator: HYDRATOR },
  APPLICATION_ELSEWHERE,
);

/** An Argo CD Application with any sources. */
export class ArgoApplication extends ArgoResource implements IArgoApplication {
  /** @internal */
  public readonly _dependsOn = new Set<ArgoApplication>();

  /** @internal */
  protected _props: ArgoApplicationProps;

  constructor(scope: Construct, id: string, props: ArgoApplicationProps) {
    const given = readConstructProps(scope, id, props, PROPS);
    if (Boolean(given.sources?.length) === Boolean(given.sourceHydrator)) {
      throw new Error(`${pathOf(scope, id)}: give either sources or sourceHydrator`);
    }
    super(scope, id, 'Application', given.metadata);
    this._props = given;
    Tree.of(this).add(this, checkDuplicates, checkCascades);
    if (given.dependsOn) this.addDependsOn(...given.dependsOn);
  }

  /** Has the parent sync this Application after these siblings are synced and healthy. */
  public addDependsOn(...applications: IArgoApplication[]): void {
    for (const application of readArgument(this.node.path, 'applications', applications, APPLICATIONS)) {
      this._dependsOn.add(application as ArgoApplication);
    }
    Tree.of(this).add(this, checkDependencies);
  }

  /** @internal */
  public get _manifest(): Manifest<ApplicationSpec> | undefined {
    return super._manifest as Manifest<ApplicationSpec> | undefined;
  }

  /** @internal */
  public get _options(): ArgoApplicationProps {
    return this._props;
  }

  /** @internal */
  public _ignoreDifference(difference: ArgoIgnoreDifference): void {
    const given = this._props.ignoreDifferences ?? [];
    if (!given.includes(difference)) this._props = { ...this._props, ignoreDifferences: [...given, difference] };
    Tree.of(this).touch();
  }

  /**
   * The wave that the user gave, by the prop or by the annotation.
   * @internal
   */
  public _givenWave(): number | undefined {
    const wave =
      this._context().resolution.one(this._props.syncWave, []) ?? this.metadata.toJson().annotations?.[SYNC_WAVE];
    return wave === undefined ? undefined : Number(wave) || 0;
  }

  /** @internal */
  protected get _specShape(): Shape {
    return APPLICATION_SPEC;
  }

  /**
   * What the spec is made from.
   * @internal
   */
  protected _input(): SpecInput {
    return this._props;
  }

  /** @internal */
  protected _defaultWave(): number | undefined {
    return computedWave(this);
  }

  /** @internal */
  protected _render(context: RenderContext): Rendered {
    const rendered = renderSpec(this._input(), {
      instance: context.instance,
      resolution: context.resolution,
      at: ['spec'],
    });
    const wave = context.resolution.one(this._props.syncWave, []) ?? this._defaultWave();
    if (wave !== undefined) rendered.annotations![SYNC_WAVE] = String(wave);
    return rendered;
  }

  /** @internal */
  protected _check({ metadata, spec }: Manifest, instance: ArgoInstance, report: Report): void {
    checkSpec(spec as ApplicationSpec, metadata, {
      name: metadata.name,
      at: ['spec'],
      instance,
      isKnown: ALL_KNOWN,
      report,
    });
    checkTrackedName(metadata, instance, report);
  }
}
