import { Construct, IConstruct } from 'constructs';
import { markScope } from './marks';
import { OwnershipPolicy } from './ownership-policy';
import { HelmOwnedApplicationOptions, readPolicyProps } from './policy-props';
import { namespaceProblem, releaseNameProblem } from '../../model/names';
import { checked, pathOf, readConstructProps, requireChart } from '../../synth/construct-props';
import { within } from '../../util/errors';
import { required, struct, text } from '../../util/shape';
import { IArgoApplication } from '../application/application';

/** Props for `HelmOwned`. */
export interface HelmOwnedProps {
  /** The Helm release's name. */
  readonly releaseName: string;

  /** The namespace that the release is installed in. */
  readonly releaseNamespace: string;
}

const PROPS = struct<HelmOwnedProps>({ releaseName: required(text), releaseNamespace: required(text) });

/** One Helm release's claim on objects: the label and two annotations without which Helm refuses to adopt them. */
export class HelmOwned extends Construct {
  /**
   * Marks what Argo CD applies for a Helm Application, by an admission policy in `scope`.
   *
   * Apply that scope to the Application's destination cluster.
   */
  public static forApplication(
    scope: Construct,
    id: string,
    application: IArgoApplication,
    options: HelmOwnedApplicationOptions,
  ): HelmOwned {
    requireChart(scope, id);
    const given = readPolicyProps(pathOf(scope, id), application, options);
    const { name: releaseName, namespace: releaseNamespace } = given.release;
    const owned = new HelmOwned(scope, id, checked({ releaseName, releaseNamespace }));
    new OwnershipPolicy(owned, given);
    return owned;
  }

  /** The Helm release's name. */
  public readonly releaseName: string;
  /** The namespace that the release is installed in. */
  public readonly releaseNamespace: string;

  constructor(scope: Construct, id: string, props: HelmOwnedProps) {
    const { releaseName, releaseNamespace } = readConstructProps(scope, id, props, PROPS);
    within(pathOf(scope, id), () => {
      if (typeof releaseName !== 'string' || typeof releaseNamespace !== 'string') {
        throw new Error("the release's name and namespace must be plain strings");
      }
      const problem = releaseNameProblem(releaseName) ?? namespaceProblem(releaseNamespace, 'releaseNamespace');
      if (problem) throw new Error(`${problem}; correct it`);
    });
    super(scope, id);
    this.releaseName = releaseName;
    this.releaseNamespace = releaseNamespace;
    this.mark(this);
  }

  /**
   * Marks every object at or beneath these constructs, also ones that are added later.
   * Only top-level metadata changes.
   */
  public mark(...constructs: IConstruct[]): void {
    for (const construct of constructs) {
      if (!Construct.isConstruct(construct) || construct.node.root !== this.node.root) {
        throw new Error(`${this.node.path}: mark takes constructs of the same app, one for each argument`);
      }
      markScope(construct, this);
    }
  }
}
