import { memoizeByText } from '../util/memoize';

const SCP_FORM = /^[^/:]*@[^@]+$/;
const URL_PARTS = /^(?<scheme>[a-z][a-z\d+.-]*:)?(?<authority>\/\/[^/?#]*)?(?<path>[^?#]*)(?<rest>[^]*)$/;
const VALID_HOST = /^(\[[\da-f:.]+\]|[^\s:\\^`{|}[\]]*)(:\d*)?$/;
const VALID_PATH = /^[-\w.~!$&'()*+,;=:@[\]%/]*$/;
const NEVER_ESCAPED = /[-\w.~$&+,/:;=@]/;

/**
 * A repository's address in the form that Argo CD compares, which is Go's `url.Parse` and back.
 * An address that Go cannot parse becomes empty.
 */
export const normalizeRepository = memoizeByText((address: string): string => {
  const lowerCase = address.trim().toLowerCase();
  const withScheme = SCP_FORM.test(lowerCase) ? `ssh://${lowerCase.replace(':', '/')}` : lowerCase;
  const url = withScheme.replace(/\.git$/, '');
  const { scheme = '', authority = '', path, rest } = URL_PARTS.exec(url)!.groups!;

  const host = authority.slice('//'.length).replace(/^.*@/, '');
  const hasColonInFirstSegment = !scheme && !authority && /^[^/]*:/.test(path);
  if (!VALID_HOST.test(host) || hasColonInFirstSegment) return '';
  const isOpaque = scheme && !authority && !path.startsWith('/');
  if (isOpaque) return url;

  return `${scheme}${authority}${escapePath(path)}${rest}`.replace(/^ssh:\/\//, '');
});

export function isSameRepository(a: string, b: string): boolean {
  return a === b || (normalizeRepository(a) || a) === (normalizeRepository(b) || b);
}

/** One character that needs escaping makes Go escape the whole path, globs included. */
function escapePath(path: string): string {
  return VALID_PATH.test(path) ? path : [...Buffer.from(path)].map(escapeByte).join('');
}

function escapeByte(byte: number): string {
  const char = String.fromCharCode(byte);
  return NEVER_ESCAPED.test(char) ? char : `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
}
