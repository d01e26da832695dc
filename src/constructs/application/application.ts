import { ApiObjectMetadata } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { buildSpec, declaredBy, SpecInput } from './build-spec';
import { ArgoSourceHydrator, HYDRATOR } from './hydrator';
import { plannedWaveOf } from './planned-waves';
import { ArgoSource, SOURCES } from './source';
import { ArgoApplicationSpecOptions, SPEC_OPTIONS } from './spec-options';
import { SYNC_WAVE } from '../../model/annotations';
import { METADATA } from '../../model/manifest';
import { BuildContext, Draft } from '../../synth/api-object';
import { pathOf, readConstructProps } from '../../synth/construct-props';
import { placeOf } from '../../synth/place';
import { ArgoResource } from '../../synth/resource';
import { Tracked } from '../../synth/tracked';
import { unique } from '../../util/collections';
import { shareAcrossCopies } from '../../util/identity';
import { Fields, integer, listOf, opaque, struct } from '../../util/shape';
import { readArgument } from '../../util/shape-reader';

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
  public readonly _props: Tracked<ArgoApplicationProps>;

  /** @internal */
  public readonly _dependsOn: Tracked<readonly ArgoApplication[]>;

  constructor(scope: Construct, id: string, props: ArgoApplicationProps) {
    const given = readConstructProps(scope, id, props, PROPS);
    if (Boolean(given.sources?.length) === Boolean(given.sourceHydrator)) {
      throw new Error(`${pathOf(scope, id)}: give either sources or sourceHydrator`);
    }
    super(scope, id, 'Application', given.metadata);
    this._props = new Tracked(this, given);
    this._dependsOn = new Tracked<readonly ArgoApplication[]>(this, []);
    if (given.dependsOn) this.addDependsOn(...given.dependsOn);
  }

  /** Has the parent sync this Application after these siblings are synced and healthy. */
  public addDependsOn(...applications: IArgoApplication[]): void {
    const added = readArgument(this.node.path, 'applications', applications, APPLICATIONS) as ArgoApplication[];
    this._dependsOn.update((earlier) => unique([...earlier, ...added]));
  }

  /**
   * What the spec is made from.
   * @internal
   */
  protected _specInput(): SpecInput {
    return this._props.value;
  }

  /**
   * The wave to write if `syncWave` is not given.
   * @internal
   */
  protected _defaultWave(): number | undefined {
    if (this._dependsOn.value.length === 0) return undefined;
    return plannedWaveOf(this) || undefined;
  }

  /** @internal */
  protected _draft(context: BuildContext): Draft {
    const input = this._specInput();
    const { instance, resolution } = context;
    const { spec, annotations = {}, labels, finalizers } = buildSpec(input, { instance, resolution, at: ['spec'] });
    const wave = resolution.one(this._props.value.syncWave) ?? this._defaultWave();
    if (wave !== undefined) annotations[SYNC_WAVE] = String(wave);

    const { project, chartPaths } = declaredBy(input, context);
    const dependsOn = this._dependsOn.value.map(placeOf);
    return { spec, annotations, labels, finalizers, declared: { project, chartPaths, dependsOn } };
  }
}

shareAcrossCopies(ArgoApplication, 'ArgoApplication');
