import { crdNameOf, Definition } from './definitions';
import { OPEN_MAP } from './schemaless';
import { bytes } from '../../util/errors';
import { copyJson, getPath, isMap, JsonMap } from '../../util/json';
import { MAX_ANNOTATION_BYTES } from '../../util/limits';

/** Leaves room for labels, annotations and Helm's marks. */
const MAX_SPEC_BYTES = MAX_ANNOTATION_BYTES - 4096;

const GENERATORS = ['properties', 'generators', 'items', 'properties'];

/** A definition that client-side apply can keep in its annotation. One that fits already is left whole. */
export function fitClientSideApply(definition: Definition): Definition {
  const sizeOf = (spec: JsonMap): number => Buffer.byteLength(JSON.stringify(spec));
  if (sizeOf(definition.spec) <= MAX_SPEC_BYTES) return definition;

  const spec = copyJson(definition.spec);
  for (const outer of ['matrix', 'merge']) {
    const nested = getPath(spec, [
      'versions',
      0,
      'schema',
      'openAPIV3Schema',
      'properties',
      'spec',
      ...GENERATORS,
      outer,
      ...GENERATORS,
    ]);
    for (const { properties } of Object.values(nested ?? {}) as JsonMap[]) {
      if (isMap(properties) && properties.template) properties.template = OPEN_MAP;
    }
  }
  if (sizeOf(spec) > MAX_SPEC_BYTES) {
    const fix = 'apply it server-side, or use ArgoCrdSource.schemaless()';
    throw new Error(
      `${crdNameOf(definition.kind)} still has ${bytes(sizeOf(spec))}, too many for client-side apply; ${fix}`,
    );
  }
  return { ...definition, spec };
}
