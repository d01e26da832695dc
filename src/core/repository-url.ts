const SSH = /^(ssh:\/\/)?[^/:]*@[^@]+$/;

/**
 * A repository's address in the form that Argo CD compares, which is Go's `url.Parse` and back.
 * An address that Go cannot parse becomes empty.
 */
export function normalizeRepository(address: string): string {
  let url = address.trim().toLowerCase();
  if (SSH.test(url) && !url.startsWith('ssh://')) url = `ssh://${url.replace(':', '/')}`;
  url = url.replace(/\.git$/, '');

  const [, scheme = '', authority, path, rest] = /^([a-z][a-z\d+.-]*:)?(\/\/[^/?#]*)?([^?#]*)([^]*)$/.exec(url)!;
  const host = authority?.slice(2).replace(/^.*@/, '');
  if (host !== undefined && !/^(\[[\da-f:.]+\]|[^\s:\\^`{|}[\]]*)(:\d*)?$/.test(host)) return '';
  if (!scheme && authority === undefined && /^[^/]*:/.test(path)) return '';
  if (scheme && authority === undefined && !path.startsWith('/')) return url;

  // One character that needs escaping makes Go escape the whole path, globs included.
  const escaped = /^[-\w.~!$&'()*+,;=:@[\]%/]*$/.test(path) ? path : [...Buffer.from(path)].map(escapeByte).join('');
  return `${scheme}${authority ?? ''}${escaped}${rest}`.replace(/^ssh:\/\//, '');
}

function escapeByte(byte: number): string {
  const char = String.fromCharCode(byte);
  return /[-\w.~$&+,/:;=@]/.test(char) ? char : `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
}

export function isSameRepository(a: string, b: string): boolean {
  return a === b || (normalizeRepository(a) || a) === (normalizeRepository(b) || b);
}
