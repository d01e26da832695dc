import { memoizeByText } from '../util/memoize';

interface Version {
  readonly major: number;
  readonly minor: number;
}

/** Reads `3.4`, `v3.4.3`, `3.5.0-rc1` or `1.34.3+k3s1`. */
export const parseVersion = memoizeByText((text): Version | undefined => {
  const match = /^v?(\d+)\.(\d+)(\.\d+)?([-+][\w.+-]*)?$/.exec(text);
  return match ? { major: Number(match[1]), minor: Number(match[2]) } : undefined;
});

/** Whether a version is older than a release, such as `2.14`. Its patch and its suffix do not count. */
export function isBefore(version: string, release: string): boolean {
  const { major, minor } = parseVersion(version)!;
  const other = parseVersion(release)!;
  return major < other.major || (major === other.major && minor < other.minor);
}
