import { APPLICATION_HEALTH } from './application-health';
import { HEALTH_KEY } from '../application/dependency-checks';
import { ArgoInstance } from '../core/instance';
import { opaque } from '../util/shape';
import { readArgument } from '../util/shape-reader';

const INSTANCE = opaque('an ArgoInstance', (value) => value instanceof ArgoInstance);

/**
 * What Argo CD itself must be told for `dependsOn`.
 *
 * It is never a whole ConfigMap, since applying a partial one can wipe the other keys.
 */
export class ArgoSettings {
  constructor(instance?: ArgoInstance) {
    readArgument('ArgoSettings', 'instance', instance, INSTANCE);
  }

  /** Values for the argo-cd Helm chart. */
  public get chartValues(): { [key: string]: any } {
    return { configs: { cm: { [HEALTH_KEY]: APPLICATION_HEALTH } } };
  }

  /** Patches for `kubectl patch configmap NAME --type merge`, by NAME. */
  public get configMapPatches(): { [name: string]: any } {
    return { 'argocd-cm': { data: { [HEALTH_KEY]: APPLICATION_HEALTH } } };
  }
}
