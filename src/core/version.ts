export interface Version {
  readonly major: number;
  readonly minor: number;
}

/** Reads `3.4`, `v3.4.3`, `3.5.0-rc1` or `1.34.3+k3s1`. */
export function parseVersion(text: string): Version | undefined {
  const match = /^v?(\d+)\.(\d+)(\.\d+)?([-+][\w.+-]*)?$/.exec(text);
  return match ? { major: Number(match[1]), minor: Number(match[2]) } : undefined;
}

/** Whether `version` is older than `release`, which is written as `2.14`. */
export function isBefore(version: Version, release: string): boolean {
  const [major, minor] = release.split('.').map(Number);
  return version.major < major || (version.major === major && version.minor < minor);
}
