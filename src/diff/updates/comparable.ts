/** An object in the form in which it is compared. */
import { Edit, editsBetween } from './edits';
import { readValues } from '../../helm/values-reader';
import { argoKindOf } from '../../model/manifest';
import { copyJson, getPath, isMap, JsonMap } from '../../util/json';

export function isSecret({ apiVersion, kind }: JsonMap): boolean {
  return apiVersion === 'v1' && kind === 'Secret';
}

export function editsOf(before: JsonMap, after: JsonMap): Edit[] {
  return editsBetween(comparable(before), comparable(after));
}

/** A Secret's values in base64, whichever field they were written in. */
export function dataOf({ data, stringData }: JsonMap): JsonMap {
  const plain = Object.entries(isMap(stringData) ? stringData : {});
  const encoded = plain.map(([key, value]) => [key, Buffer.from(String(value)).toString('base64')]);
  return { ...(isMap(data) ? data : {}), ...Object.fromEntries(encoded) };
}

export function comparable(object: JsonMap): JsonMap {
  const copy = copyJson(object);
  if (isSecret(object)) {
    copy.data = dataOf(object);
    delete copy.stringData;
  }
  if (argoKindOf(object)) openValuesIn(copy);
  // So that a first label shows as that label.
  if (isMap(copy.metadata)) {
    copy.metadata.labels ??= {};
    copy.metadata.annotations ??= {};
  }
  return copy;
}

/** Helm values that are a string are compared key by key. */
function openValuesIn(object: JsonMap): void {
  const spec = getPath(object, ['spec', 'template', 'spec']) ?? object.spec;
  const sources = [getPath(spec, ['source']), getPath(spec, ['sources'])].flat();
  for (const helm of sources.map((source) => getPath(source, ['helm']))) {
    if (!isMap(helm) || typeof helm.values !== 'string') continue;
    try {
      helm.values = readValues(helm.values);
    } catch {
      // A set's template need not be YAML before it is filled in.
    }
  }
}
