import { defaultOf, headerOf, Language, linesOf, literalOf, typeNameOf } from './language';
import { Field, isAny, MapType, ValueType } from './value-type';

const INDENT = '  ';

export const TYPESCRIPT: Language = {
  fileNameOf: (name) => `${name}.ts`,
  write: (chart) => {
    const header = headerOf(chart).map((line) => `// ${line}`);
    const declaration = `export interface ${typeNameOf(chart.name)} ${bodyOf(chart.values, '')}`;
    // Formatted, the file would fail --check.
    return [...header, '/* eslint-disable */', '', '// prettier-ignore', declaration, ''].join('\n');
  },
};

function bodyOf({ fields, isOpen }: MapType, indent: string): string {
  const inner = indent + INDENT;
  const members = fields.flatMap((field) => [...commentOf(field), memberOf(field, inner)]);
  if (isOpen) members.push('[key: string]: unknown;');
  return `{\n${members.map((line) => `${inner}${line}\n`).join('')}${indent}}`;
}

function memberOf({ key, type }: Field, indent: string): string {
  const name = /^[A-Za-z_]\w*$/.test(key) ? key : literalOf(key);
  // To TypeScript, every object has a key such as `constructor`, and it is a function.
  return `${name}?: ${key in Object.prototype ? 'unknown' : orNull(type, indent)};`;
}

function orNull(type: ValueType, indent: string): string {
  return isAny(type) ? 'unknown' : `${unionOf(type, indent)} | null`;
}

function unionOf(type: ValueType, indent: string): string {
  if (isAny(type)) return 'unknown';
  const { scalars, choices = [], list, map } = type;
  const parts: string[] = [...scalars, ...choices.map(literalOf)];
  if (list) parts.push(`ReadonlyArray<${unionOf(list.item, indent)}>`);
  if (map) {
    parts.push(
      map.isOpen && map.fields.length === 0 ? `Record<string, ${orNull(map.entry, indent)}>` : bodyOf(map, indent),
    );
  }
  return parts.join(' | ');
}

function commentOf(field: Field): string[] {
  // An @ could start a tag, or a directive to the compiler.
  const lines = linesOf(field.description).map((line) => line.replace(/(?<!\w)@/g, '\\@'));
  const defaultText = defaultOf(field);
  if (defaultText !== undefined) lines.push(`@default ${defaultText}`);
  const safe = lines.map((line) => line.replaceAll('*/', '*\\/'));
  if (safe.length < 2) return safe.map((line) => `/** ${line} */`);
  return ['/**', ...safe.map((line) => ` * ${line}`.trimEnd()), ' */'];
}
