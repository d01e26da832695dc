import { Construct, IConstruct } from 'constructs';
import { labelKeyProblem, namespaceProblem } from './names';
import { Tree } from './tree';
import { isBefore, parseVersion, Version } from './version';
import { quote } from '../util/errors';
import { oneOf, struct, text } from '../util/shape';
import { readProps } from '../util/shape-reader';

/** How Argo CD marks the objects of an Application: `application.resourceTrackingMethod` in `argocd-cm`. */
export enum ArgoTrackingMethod {
  /** By an annotation. The default from Argo CD 3.0. */
  ANNOTATION = 'annotation',
  /** By a label, which limits an Application's name to 63 characters. The default before 3.0. */
  LABEL = 'label',
  /** By an annotation, with a label for other tools. */
  ANNOTATION_AND_LABEL = 'annotation+label',
}

/** Props for `ArgoInstance`. */
export interface ArgoInstanceProps {
  /**
   * The Argo CD release, such as `3.4` or `v3.4.3`. Fields that it lacks are refused.
   *
   * @default - no field is refused, and output is as for Argo CD 3.5
   */
  readonly version?: string;

  /**
   * The namespace that Argo CD runs in.
   *
   * @default "argocd"
   */
  readonly namespace?: string;

  /**
   * How it tracks objects.
   *
   * @default - the default of that version
   */
  readonly trackingMethod?: ArgoTrackingMethod;

  /**
   * The label of label tracking: `application.instanceLabelKey` in `argocd-cm`.
   *
   * The argo-cd Helm chart sets it to `argocd.argoproj.io/instance`.
   *
   * @default "app.kubernetes.io/instance"
   */
  readonly instanceLabelKey?: string;
}

const PROPS = struct<ArgoInstanceProps>({
  version: text,
  namespace: text,
  trackingMethod: oneOf('ArgoTrackingMethod', ArgoTrackingMethod),
  instanceLabelKey: text,
});

const applied = new WeakMap<IConstruct, ArgoInstance>();

/** One Argo CD installation. It is a value and not a construct, so adding one renames nothing. */
export class ArgoInstance {
  /** The release, as it was given. */
  public readonly version?: string;
  /** The namespace that Argo CD runs in. */
  public readonly namespace: string;
  /** How it tracks objects. */
  public readonly trackingMethod: ArgoTrackingMethod;
  /** The label of label tracking. */
  public readonly instanceLabelKey: string;

  private readonly parsed?: Version;
  private readonly lacks: Record<string, boolean> = {};

  constructor(props: ArgoInstanceProps = {}) {
    if (Construct.isConstruct(props)) {
      throw new Error('ArgoInstance: it is not a construct; write new ArgoInstance({ ... }).applyTo(scope)');
    }
    const given = readProps('ArgoInstance', props, PROPS);
    this.version = given.version;
    this.parsed = given.version === undefined ? undefined : parseVersion(given.version);
    if (given.version !== undefined && (!this.parsed || this._isBefore('2.6'))) {
      throw new Error(
        `ArgoInstance: version ${quote(given.version)} must be an Argo CD release from 2.6 on, such as "3.4" or "v3.4.3"`,
      );
    }
    this.namespace = given.namespace ?? 'argocd';
    this.trackingMethod =
      given.trackingMethod ?? (this._isBefore('3.0') ? ArgoTrackingMethod.LABEL : ArgoTrackingMethod.ANNOTATION);
    this.instanceLabelKey = given.instanceLabelKey ?? 'app.kubernetes.io/instance';
    const problem = namespaceProblem(this.namespace) ?? labelKeyProblem(this.instanceLabelKey);
    if (problem) throw new Error(`ArgoInstance: ${problem}`);
  }

  /**
   * Says that this Argo CD reads the objects at or beneath these scopes, whenever they are added.
   *
   * The nearest scope wins.
   */
  public applyTo(...scopes: IConstruct[]): void {
    for (const scope of scopes) {
      if ((applied.get(scope) ?? this) !== this) {
        throw new Error(`${scope.node.path || 'the app'}: it has an ArgoInstance already; apply one to each scope`);
      }
      applied.set(scope, this);
      Tree.of(scope).touch();
    }
  }

  /** @internal */
  public _isBefore(release: string): boolean {
    return (this.lacks[release] ??= this.parsed !== undefined && isBefore(this.parsed, release));
  }
}

/** Stands in where no instance was applied. */
export const NO_INSTANCE = new ArgoInstance();

export function instanceOf(construct: IConstruct): ArgoInstance {
  for (let scope: IConstruct | undefined = construct; scope; scope = scope.node.scope) {
    const instance = applied.get(scope);
    if (instance) return instance;
  }
  return NO_INSTANCE;
}
