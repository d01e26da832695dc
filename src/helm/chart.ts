/** Where a chart is, as the fields of a source. */
export interface ChartLocation {
  readonly repoURL: string;
  readonly chart?: string;
  readonly path?: string;
  readonly targetRevision?: string;
}

export const OCI_SCHEME = /^oci:\/\//i;

/** Argo CD and Helm take a repository with no scheme for an OCI registry. */
export function isOciRepository(url: string): boolean {
  return !url.includes('://');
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
