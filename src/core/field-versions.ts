import { ArgoCheck } from './check';
import { ArgoInstance } from './instance';
import { Report } from './report';
import { formatPath } from '../util/errors';
import { isMap, KeyPath } from '../util/json';

/** By release, the fields that it added. A path passes through lists, and covers all beneath it. */
export type FieldVersions = Readonly<Record<string, readonly string[]>>;

export function checkFieldVersions(value: unknown, at: KeyPath, added: FieldVersions, instance: ArgoInstance, report: Report): void {
  if (instance.version === undefined) return;
  for (const release in added) {
    if (!instance._isBefore(release)) continue;
    for (const field of added[release]) {
      for (const path of find(value, field.split('.'), at)) refuseTooNew(formatPath(path), release, path, instance, report);
    }
  }
}

export function refuseTooNew(what: string, release: string, at: KeyPath, instance: ArgoInstance, report: Report): void {
  if (!instance._isBefore(release)) return;
  report.error(ArgoCheck.VERSION, `${what} needs Argo CD ${release} and the instance is ${instance.version}; remove it, or upgrade`, at);
}

function find(value: unknown, keys: string[], at: KeyPath): KeyPath[] {
  if (keys.length === 0) return value === undefined ? [] : [at];
  if (Array.isArray(value)) return value.flatMap((item, i) => find(item, keys, [...at, i]));
  return isMap(value) ? find(value[keys[0]], keys.slice(1), [...at, keys[0]]) : [];
}
