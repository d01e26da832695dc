import { headerOf, Language } from './language';
import { Field, isAny, MapType, ValueType } from './value-type';

export const JSON_SCHEMA: Language = {
  fileNameOf: (name) => `${name}.schema.json`,
  write: (chart) => {
    const about = { $schema: 'http://json-schema.org/draft-07/schema#', $comment: headerOf(chart).join(' ') };
    // A file that holds only comments is null.
    return `${JSON.stringify({ ...about, type: ['object', 'null'], ...schemaOfMap(chart.values) }, null, 2)}\n`;
  },
};

function schemaOfMap({ fields, isOpen, entry }: MapType): object {
  const properties = Object.fromEntries(fields.map((field) => [field.key, schemaOfField(field)]));
  const ofOthers = isAny(entry) ? undefined : schemaOf(entry);
  return { properties: fields.length > 0 ? properties : undefined, additionalProperties: isOpen && ofOthers };
}

function schemaOfField({ type, description, defaultValue }: Field): object {
  return { description, default: defaultValue, ...schemaOf(type) };
}

function schemaOf(type: ValueType): object {
  const { scalars, choices, list, map } = type;
  if (isAny(type)) return {};
  if (choices) return { enum: [...choices, null] };
  return {
    type: [...scalars, ...(list ? ['array'] : []), ...(map ? ['object'] : []), 'null'],
    items: list && !isAny(list.item) ? schemaOf(list.item) : undefined,
    ...(map && schemaOfMap(map)),
  };
}
