import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { ArgoCdk8sApplication, ArgoOutputRepository, CDK8S_CHART, REPOSITORY } from './cdk8s-application';
import { childrenOf, drawTree } from './mermaid';
import { APPLICATION_ELSEWHERE, APPLICATION_OPTIONS, ArgoApplicationOptions } from '../application/application';
import { claim, claimedChartOf } from '../application/family';
import { SpecInput } from '../application/render-spec';
import { plannedWave } from '../application/waves';
import { instanceOf } from '../core/instance';
import { checked, readConstructProps } from '../core/resource';
import { Tree } from '../core/tree';
import { flag, struct } from '../util/shape';

/** Props for `ArgoAppOfApps`. */
export interface ArgoAppOfAppsProps extends ArgoApplicationOptions {
  /** The Chart that holds the child Applications, and anything else to deploy with them. */
  readonly children: Chart;

  /** Where the synth output is committed. */
  readonly repository: ArgoOutputRepository;

  /**
   * Also deploy the Chart that this Application is in, so that changes to it need no second `kubectl apply`.
   *
   * @default false
   */
  readonly selfManaged?: boolean;
}

const PROPS = struct<ArgoAppOfAppsProps>(
  { ...APPLICATION_OPTIONS, children: CDK8S_CHART, repository: REPOSITORY, selfManaged: flag },
  APPLICATION_ELSEWHERE,
);

/** An Application that deploys other Applications. Its destination defaults to Argo CD's namespace. */
export class ArgoAppOfApps extends ArgoCdk8sApplication {
  /** @internal */
  public readonly _isSelfManaged: boolean;

  private readonly children: Chart;

  constructor(scope: Construct, id: string, props: ArgoAppOfAppsProps) {
    const { children, selfManaged = false, ...options } = readConstructProps(scope, id, props, PROPS);
    super(scope, id, checked({ ...options, manifests: children }));
    this.children = children;
    this._isSelfManaged = selfManaged;
    if (selfManaged && claimedChartOf(this) !== children) claim(Chart.of(this), this);
    Tree.of(this).touch();
  }

  /** The tree beneath this Application as a Mermaid flowchart, with its waves, versions and dependencies. */
  public toMermaid(): string {
    return drawTree(this);
  }

  /** @internal */
  protected _input(): SpecInput {
    const { destination } = this._props;
    return {
      ...super._input(),
      destination: { ...destination, namespace: destination?.namespace ?? instanceOf(this.children).namespace },
    };
  }

  /**
   * A root is not healthy while it syncs, so in any wave but the last it would wait for itself.
   * @internal
   */
  protected _defaultWave(): number | undefined {
    if (!this._isSelfManaged) return super._defaultWave();
    return childrenOf(this).reduce((last, child) => Math.max(last, plannedWave(child)), 0) || undefined;
  }
}
