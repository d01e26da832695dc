/** What an object's annotations, and its Application's policy, tell Argo CD. */
import { Deployer } from './deployer';
import { isWave, SYNC_WAVE } from '../model/annotations';
import { SetSpec } from '../model/fields/set';
import { predates } from '../model/instance';
import { annotationOf, isHook, listAt, ownSyncOptionsOf } from '../model/rendered';
import { SET_POLICY, SET_POLICY_OVERRIDE, settingOf } from '../render/settings';
import { JsonMap } from '../util/json';

/** The value of a sync option such as `Prune`. The object's own wins over that of the Application, if one is given. */
export function syncOptionOf(name: string, object: JsonMap, application?: Deployer): string | undefined {
  const instance = application?.surroundings.instance ?? {};
  const isOnlyForObjects = ['Prune', 'Delete'].includes(name) && predates(instance, '3.4');
  const ofApplication = isOnlyForObjects ? [] : (application?.spec?.syncPolicy?.syncOptions ?? []);

  const options = [...ownSyncOptionsOf(object), ...ofApplication];
  const value = options.find((option) => option.startsWith(`${name}=`))?.slice(name.length + 1);
  return value === 'confirm' && predates(instance, '2.14') ? undefined : value;
}

export function isKeptByHelm(object: JsonMap): boolean {
  return listAt(object, 'helm.sh/resource-policy').includes('keep');
}

export function isIgnoredIfExtraneous(object: JsonMap): boolean {
  return listAt(object, 'argocd.argoproj.io/compare-options').includes('IgnoreExtraneous');
}

/** Whether it is a hook that is not in the cluster between syncs. */
export function isFleeting(object: JsonMap): boolean {
  const [hooks, policies] = ['hook', 'hook-delete-policy'].map((key) => [
    ...listAt(object, `argocd.argoproj.io/${key}`),
    ...listAt(object, `helm.sh/${key}`),
  ]);
  const runsInSync = hooks.some((hook) => /^((Pre|Post)?Sync|(pre|post)-(install|upgrade))$/.test(hook));
  return isHook(object) && (!runsInSync || policies.some((policy) => /^(HookSucceeded|hook-succeeded)$/.test(policy)));
}

export function syncWaveOf(object: JsonMap): number {
  const waves = [SYNC_WAVE, 'helm.sh/hook-weight'].map((key) => annotationOf(object, key));
  return Number(waves.find(isWave) ?? 0);
}

/** Whether it applies what it has with no step by a person. */
export function syncsItself({ isSet, spec, node }: Deployer): boolean {
  if (isSet) return true;
  const automated = spec?.syncPolicy?.automated;
  const isPaused = annotationOf(node.object, 'argocd.argoproj.io/skip-reconcile') === 'true';
  return automated !== undefined && automated.enabled !== false && !isPaused;
}

export interface SetPolicy {
  readonly name: string;
  readonly updates: boolean;
  readonly deletes: boolean;
}

/** A set's own policy counts unless the controller has one and forbids others. */
export function policyOfSet({ node, surroundings: { settings } }: Deployer): SetPolicy {
  const ofController = settingOf(settings, SET_POLICY);
  const override = settingOf(settings, SET_POLICY_OVERRIDE);
  const mayOverride = override === '' ? ofController === '' : override === 'true';
  const own = (node.manifest?.spec as SetSpec | undefined)?.syncPolicy?.applicationsSync;
  const name: string = (mayOverride && own) || ofController || 'sync';
  return {
    name,
    updates: !['create-only', 'create-delete'].includes(name),
    deletes: !['create-only', 'create-update'].includes(name),
  };
}
