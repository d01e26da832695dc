/** Where a chart is, as the fields of a source. */
export interface ChartLocation {
  readonly repoURL: string;
  readonly chart?: string;
  readonly path?: string;
  readonly targetRevision?: string;
  readonly tagPrefix?: string;
}

export const OCI_SCHEME = /^oci:\/\//i;

/** Argo CD and Helm take a repository with no scheme for an OCI registry. */
export function isOciRepository(url: string): boolean {
  return !url.includes('://');
}

/** The host and port of the OCI registry that an address leads to, if it leads to one. */
export function registryOf(url: string): string | undefined {
  if (!OCI_SCHEME.test(url) && !isOciRepository(url)) return undefined;
  return url.replace(OCI_SCHEME, '').split('/')[0].replace(/.*@/, '').toLowerCase();
}

/** Whether an address leads to one of these registries. */
export function isInRegistries(url: string, registries: readonly string[] = []): boolean {
  return registries.some((registry) => registry.toLowerCase() === registryOf(url));
}

/** Whether this is a host, with or without a port, and nothing more. */
export function isRegistryName(text: unknown): boolean {
  return typeof text === 'string' && /^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i.test(text);
}

/** Whether this is one version of a chart, and no range. */
export function isExactVersion(version: string): boolean {
  return /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(version);
}

/** The arguments by which `helm pull` finds a packaged chart. Nothing, for a chart in a folder. */
export function pullArguments({ repoURL, chart, targetRevision = '' }: ChartLocation): string[] | undefined {
  const version = `--version=${targetRevision}`;
  if (OCI_SCHEME.test(repoURL)) return [version, '--', repoURL];
  if (!chart) return undefined;
  return isOciRepository(repoURL)
    ? [version, '--', `oci://${repoURL}/${chart}`]
    : [version, `--repo=${repoURL}`, '--', chart];
}

/** Beside a chart's name, a registry's address has no scheme and no last slash. */
export function asHelmRepository(url: string): string {
  return OCI_SCHEME.test(url) ? url.replace(OCI_SCHEME, '').replace(/\/+$/, '') : url;
}
