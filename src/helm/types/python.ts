/** `None` is in no type, since jsii would drop it. `HelmValues.NULL` is `Any`, and so fits each. */
import { defaultOf, headerOf, inPascalCase, Language, linesOf, literalOf, typeNameOf } from './language';
import { Field, isAny, MapType, Scalar, ValueType } from './value-type';

const SCALARS: Record<Scalar, string> = { string: 'str', number: 'float', boolean: 'bool' };

export const PYTHON: Language = {
  // The ending keeps a module from hiding one of the same name, such as redis.
  fileNameOf: (name) => `${name.replace(/\W/g, '_').replace(/^\d/, 'chart_$&')}_values.py`,
  write: (chart) => {
    const module = new PythonModule();
    module.define(typeNameOf(chart.name), chart.values);
    const header = headerOf(chart).map((line) => `# ${line}`);
    return `${[...header, 'import typing', ...module.definitions].join('\n')}\n`;
  },
};

class PythonModule {
  /** Each comes before those that use it. */
  public readonly definitions: string[] = [];
  private readonly names = new Set<string>();

  /** Gives the name that it has got. */
  public define(wanted: string, { fields, isOpen }: MapType): string {
    let name = wanted;
    for (let count = 2; this.names.has(name); count++) name = `${wanted}_${count}`;
    this.names.add(name);

    // A TypedDict cannot have other keys than its own.
    if (isOpen) {
      this.definitions.push(`\n${name} = typing.Dict[str, typing.Any]`);
      return name;
    }
    const lines = fields.flatMap((field) => {
      const type = this.unionOf(field.type, name + (inPascalCase(field.key) || 'Key'));
      return [...commentOf(field), `${literalOf(field.key)}: ${type},`];
    });
    const body = lines.map((line) => `    ${line}\n`).join('');
    this.definitions.push(`\n${name} = typing.TypedDict("${name}", {\n${body}}, total=False)`);
    return name;
  }

  private unionOf(type: ValueType, name: string): string {
    if (isAny(type)) return 'typing.Any';
    const { scalars, choices, list, map } = type;
    const parts = scalars.map((scalar) => SCALARS[scalar]);
    if (choices) parts.push(`typing.Literal[${choices.map(literalOf).join(', ')}]`);
    if (list) parts.push(`typing.List[${this.unionOf(list.item, `${name}Item`)}]`);
    if (map?.isOpen) parts.push(`typing.Mapping[str, ${this.unionOf(map.entry, `${name}Entry`)}]`);
    else if (map) parts.push(this.define(name, map));
    return parts.length === 1 ? parts[0] : `typing.Union[${parts.join(', ')}]`;
  }
}

/** With the colon, a line that starts with "type:" is no type comment. */
function commentOf(field: Field): string[] {
  const lines = linesOf(field.description);
  const defaultText = defaultOf(field);
  if (defaultText !== undefined) lines.push(`Default: ${defaultText}`);
  return lines.map((line) => `#: ${line}`.trimEnd());
}
