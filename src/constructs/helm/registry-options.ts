import { isRegistryName } from '../../helm/chart';
import { listOf, opaque, struct } from '../../util/shape';

/** How OCI registries are reached from this machine. It changes no manifest. */
export interface HelmRegistryOptions {
  /**
   * The registries that have no TLS, as `host` or `host:port`. Logins are sent to them in the clear.
   *
   * @default - none
   */
  readonly plainHttpRegistries?: string[];
}

export const REGISTRY_FIELDS = {
  plainHttpRegistries: listOf(opaque('a host such as "registry.example.com:5000"', isRegistryName)),
};

export const REGISTRY_OPTIONS = struct<HelmRegistryOptions>(REGISTRY_FIELDS);
