import { ArgoCheck } from './check';
import { ArgoInstance } from './instance';
import { Report } from './report';
import { formatPath } from '../util/errors';
import { isMap, JsonMap, KeyPath } from '../util/json';
import { memoize } from '../util/memoize';

/** By release, the fields that it added. A path passes through lists, and covers all beneath it. */
export type FieldVersions = Readonly<Record<string, readonly string[]>>;

export function checkFieldVersions(
  value: object,
  at: KeyPath,
  added: FieldVersions,
  instance: ArgoInstance,
  report: Report,
): void {
  for (const { release, keys } of lackedBy(instance)(added)) {
    if ((value as JsonMap)[keys[0]] === undefined) continue;
    for (const path of find(value, keys, at)) refuseTooNew(formatPath(path), release, path, instance, report);
  }
}

const lackedBy = memoize((instance: ArgoInstance) =>
  memoize((added: FieldVersions) =>
    Object.keys(added)
      .filter((release) => instance._isBefore(release))
      .flatMap((release) => added[release].map((field) => ({ release, keys: field.split('.') }))),
  ),
);

export function refuseTooNew(what: string, release: string, at: KeyPath, instance: ArgoInstance, report: Report): void {
  if (!instance._isBefore(release)) return;
  report.error(
    ArgoCheck.VERSION,
    `${what} needs Argo CD ${release} and the instance is ${instance.version}; remove it, or upgrade`,
    at,
  );
}

function find(value: unknown, keys: string[], at: KeyPath): KeyPath[] {
  if (keys.length === 0) return value === undefined ? [] : [at];
  if (Array.isArray(value)) return value.flatMap((item, i) => find(item, keys, [...at, i]));
  return isMap(value) ? find(value[keys[0]], keys.slice(1), [...at, keys[0]]) : [];
}
