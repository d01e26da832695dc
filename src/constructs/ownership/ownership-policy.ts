import { ApiObject, JsonPatch, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import { Claimant, exempt } from './marks';
import { policySpec } from './policy';
import { checkPolicies } from './policy-checks';
import { PolicyProps } from './policy-props';
import { MANAGED_BY, SYNC_WAVE } from '../../model/annotations';
import { ArgoCheck } from '../../model/check-names';
import { trackedName } from '../../model/instance';
import { checkedEntryOf } from '../../synth/output';
import { inventoryOf } from '../../synth/snapshot';
import { allOf } from '../../synth/tree';
import { AppCheck, Validation } from '../../synth/validation';
import { unique } from '../../util/collections';
import { shareAcrossCopies } from '../../util/identity';
import { pointerTo } from '../../util/json';
import { ArgoApplication } from '../application/application';
import { waveBeforeUsers } from '../application/planned-waves';

// A chart may give the label another value, and the Application would then stay OutOfSync.
const IGNORE_MANAGED_BY = { group: '*', kind: '*', jsonPointers: [pointerTo(['metadata', 'labels', MANAGED_BY])] };

const POLICY_CHECK: AppCheck = {
  name: ArgoCheck.HELM_OWNERSHIP,
  run: (root) => checkPolicies(allOf(root, OwnershipPolicy), inventoryOf(root)),
};

/** The admission policy and its binding. */
export class OwnershipPolicy extends Construct {
  public readonly application: ArgoApplication;

  constructor(
    public readonly owner: Claimant & Construct,
    private readonly props: PolicyProps,
  ) {
    super(owner, 'Policy');
    this.application = props.application;
    const name = `helm-owned.${owner.releaseNamespace}.${owner.releaseName}`;
    this.addObject('MutatingAdmissionPolicy', name, Lazy.any({ produce: () => this.spec() }));
    this.addObject('MutatingAdmissionPolicyBinding', name, { policyName: name });

    this.application._props.update((given) => ({
      ...given,
      ignoreDifferences: unique([...(given.ignoreDifferences ?? []), IGNORE_MANAGED_BY]),
    }));
    Validation.of(this).add(this, POLICY_CHECK);
  }

  private addObject(kind: string, name: string, spec: object): void {
    const wave = Lazy.any({ produce: () => waveBeforeUsers(this, [this.application])?.toString() });
    const metadata = { name, annotations: { [SYNC_WAVE]: wave } };
    const object = new ApiObject(this, kind, { apiVersion: this.props.apiVersion, kind, metadata, spec });
    if (object.chart.namespace) object.addJsonPatch(JsonPatch.remove('/metadata/namespace'));
    exempt(object, this.owner);
  }

  private spec(): object {
    const { manifest, instance } = checkedEntryOf(this.application._object);
    const { releaseName, releaseNamespace } = this.owner;
    const { crdNames } = this.props;
    const tracked = trackedName(manifest.metadata, instance);
    return policySpec({ trackedName: tracked, instance, releaseName, releaseNamespace, crdNames });
  }
}

shareAcrossCopies(OwnershipPolicy, 'OwnershipPolicy');
