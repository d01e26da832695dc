import { JsonPatch } from 'cdk8s';
import { messageOf, quote } from '../util/errors';
import { copyJson, getPath, Json } from '../util/json';

interface Operation {
  readonly op: string;
  readonly path: string;
  readonly value?: Json;
}

export function operationOf(patch: JsonPatch): Operation {
  return (patch as unknown as { _toJson(): Operation })._toJson();
}

/** Applies JSON patches to a copy, and explains one that misses. */
export function applyPatches<T>(manifest: T, patches: readonly JsonPatch[]): T {
  return patches.reduce((document, patch) => {
    const { op, path } = operationOf(patch);
    const keys = path
      .split('/')
      .slice(1)
      .map((key) => key.replace(/~1/g, '/').replace(/~0/g, '~'));
    const at = (parts: string[]): Json | undefined => getPath(document as Json, parts);
    const miss = (why: string): Error => new Error(`the JSON patch "${op}" at ${quote(path)} misses: ${why}`);

    const field = keys.indexOf('valuesObject');
    if (field > 0 && at([...keys.slice(0, field), 'values']) !== undefined) {
      throw miss(
        'the values are written as text; use addValues, or set valuesFormat to HelmValuesFormat.OBJECT, which names any value that needs text',
      );
    }
    if (keys[1] === 'source' && at(['spec', 'sources']) !== undefined && keys.length > 2) {
      throw miss('there are several sources; patch /spec/sources/0');
    }
    const needed = op === 'add' || op === 'copy' || op === 'move' || field < 0 ? keys.slice(0, -1) : keys;
    if (at(needed) === undefined) {
      throw miss(`the manifest has no ${quote(`/${needed.join('/')}`)}; correct the path, or add its parent first`);
    }
    try {
      return JsonPatch.apply(document, patch) as T;
    } catch (error) {
      throw miss(messageOf(error).split('\n')[0]);
    }
  }, copyJson(manifest));
}
