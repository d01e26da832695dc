import { Problem, warning } from '../model/finding';
import { formatPath, quote } from '../util/errors';
import { KeyPath } from '../util/json';
import { nearest } from '../util/suggest';

export function unknownField(at: KeyPath, known: readonly string[]): Problem {
  const meant = nearest(String(at.at(-1)), known);
  return { ...warning(at, `Argo CD 3.5 has no field ${formatPath(at)}`), meant: meant && quote(meant) };
}
