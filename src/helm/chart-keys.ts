import { ChartFiles, subchartFiles } from './chart-files';
import { Mentions } from './mentions';
import { mergeValues, valuesAt } from './merge';
import { readLeniently } from './values-reader';
import { findStrings, getKey, getPath, isMap, Json, JsonMap, keysOfPointer } from '../util/json';
import { nearest } from '../util/suggest';

export interface UnknownKey {
  readonly path: readonly string[];
  readonly meant?: string;
}

const ALWAYS_OPEN = /(annotations|labels|selector)$|^global$/i;
const NO_TEMPLATE = /^(charts|crds)\/|\.md$/;

/** Where a walk stands in the chart's defaults and schema. */
interface Position {
  readonly path: readonly string[];
  readonly defaults: Json | undefined;
  readonly schemas: readonly JsonMap[];
  /** Whether a template passes this map, or one that holds it, on whole. */
  readonly isPassedOn: boolean;
}

/** The keys that one chart knows. */
export class ChartKeys {
  /** Nothing, if we cannot read what Helm has read. */
  public static of(files: ChartFiles): ChartKeys | undefined {
    const about = readLeniently(files.get('Chart.yaml'));
    const defaults = readLeniently(files.get('values.yaml'));
    return about && defaults && new ChartKeys(files, about, defaults);
  }

  /** By the key that holds each one's values. */
  private readonly subcharts = new Map<string, ChartKeys | undefined>();
  private readonly mentions: Mentions;
  private readonly schema: JsonMap;
  private readonly defaults: JsonMap;

  private constructor(
    files: ChartFiles,
    private readonly about: JsonMap,
    defaults: JsonMap,
  ) {
    const listed = about.dependencies ?? readLeniently(files.get('requirements.yaml'))?.dependencies;
    const dependencies = (Array.isArray(listed) ? listed : []).filter(isMap);
    const subcharts = subchartFiles(files).flatMap((each) => ChartKeys.of(each) ?? []);
    const unlisted = subcharts.filter((subchart) => !dependencies.some(({ name }) => name === subchart.about.name));
    for (const { name, alias } of [...unlisted.map((subchart) => subchart.about), ...dependencies]) {
      const subchart = subcharts.find((each) => each.about.name === name);
      this.subcharts.set(String(alias ?? name), subchart);
    }

    const switches = dependencies.flatMap(switchesOf).map((keys) => valuesAt(keys, null));
    this.defaults = mergeValues([...switches, defaults]);
    this.schema = readLeniently(files.get('values.schema.json'), JSON.parse) ?? {};

    // A library chart's templates run on its parent's values.
    const libraries = subcharts.filter((subchart) => subchart.about.type === 'library');
    this.mentions = new Mentions(libraries.map(({ mentions }) => mentions));
    for (const [name, content] of files) {
      if (!NO_TEMPLATE.test(name)) this.mentions.read(content);
    }
  }

  public unknownIn(values: JsonMap): UnknownKey[] {
    // A value may itself be a template, which the chart gives to `tpl`.
    const mentions = new Mentions([this.mentions]);
    for (const { text } of findStrings(values, [], (each) => each.includes('{{'))) mentions.read(text);
    return this.walk(values, this.top(), mentions);
  }

  private top(): Position {
    return { path: [], defaults: this.defaults, schemas: this.expand(this.schema), isPassedOn: false };
  }

  private walk(values: JsonMap, position: Position, mentions: Mentions): UnknownKey[] {
    if (isOpen(position)) return [];
    const { path, defaults, schemas } = position;
    const properties = schemas.map((schema) => schema.properties).filter(isMap);
    const known = [defaults, ...properties].filter(isMap).flatMap(Object.keys);
    if (path.length === 0) known.push(...this.subcharts.keys(), 'global');
    const isPassedOn = position.isPassedOn || mentions.passesOn(path) || schemas.some(allowsOtherKeys);

    return Object.entries(values).flatMap(([key, value]): UnknownKey[] => {
      const at = [...path, key];
      if (!known.includes(key)) {
        if (mentions.has(at)) return [];
        if (!isPassedOn) return [{ path: at, meant: likelyMeant(key, known) }];
        const meant = surelyMeant(key, known, values);
        return meant ? [{ path: at, meant }] : [];
      }
      if (!isMap(value)) return [];

      const innerSchemas = properties.flatMap((each) => this.expand(getKey(each, key)));
      const inner = { path: at, defaults: getPath(defaults, [key]), schemas: innerSchemas, isPassedOn };
      const isSubchart = path.length === 0 && this.subcharts.has(key);
      return isSubchart ? this.walkSubchart(key, value, inner, mentions) : this.walk(value, inner, mentions);
    });
  }

  /** A key is unknown only if the subchart, the parent's defaults for it and the parent's templates all lack it. */
  private walkSubchart(name: string, values: JsonMap, position: Position, mentions: Mentions): UnknownKey[] {
    const subchart = this.subcharts.get(name);
    if (!subchart) return [];
    const defaults = mergeValues([subchart.defaults, isMap(position.defaults) ? position.defaults : {}]);
    const unknown = subchart.walk(values, { ...subchart.top(), defaults }, subchart.mentions);
    const fromParent = unknown.map(({ path, meant }) => ({ path: [name, ...path], meant }));
    return fromParent.filter(({ path }) => !mentions.has(path));
  }

  /** A schema, and those that it refers to or combines. */
  private expand(schema: Json | undefined, seen: Set<Json> = new Set()): JsonMap[] {
    if (!isMap(schema) || seen.has(schema)) return [];
    seen.add(schema);
    const { $ref: ref, allOf, anyOf, oneOf } = schema;
    const isLocalRef = typeof ref === 'string' && ref.startsWith('#/');
    const referred = isLocalRef ? getPath(this.schema, keysOfPointer(ref)) : undefined;
    const others = [referred, allOf, anyOf, oneOf].flat();
    return [schema, ...others.flatMap((other) => this.expand(other, seen))];
  }
}

/** A dependency's conditions and tags are values that Helm itself reads. */
function switchesOf({ condition, tags }: JsonMap): string[][] {
  const conditions = String(condition ?? '')
    .split(',')
    .filter(Boolean);
  const switches = conditions.map((each) => each.trim().split('.'));
  return tags ? [...switches, ['tags']] : switches;
}

/** A map that has no defaults takes any key. */
function isOpen({ path, defaults }: Position): boolean {
  if (path.length === 0) return false;
  return ALWAYS_OPEN.test(path.at(-1)!) || !isMap(defaults) || Object.keys(defaults).length === 0;
}

function allowsOtherKeys(schema: JsonMap): boolean {
  return isMap(schema.additionalProperties) || Boolean(schema.patternProperties);
}

function likelyMeant(key: string, known: readonly string[]): string | undefined {
  const longer = key.length > 5 ? known.find((name) => name.startsWith(key.slice(0, -1))) : undefined;
  return nearest(key, known) ?? longer;
}

/** Any key may go in a map that is passed on whole, so only a near miss of one that is not set is worth a word. */
function surelyMeant(key: string, known: readonly string[], values: JsonMap): string | undefined {
  const withoutDigits = (name: string): string => name.replace(/\d/g, '');
  const isRival = (name: string): boolean =>
    !Object.hasOwn(values, name) &&
    withoutDigits(name) !== withoutDigits(key) &&
    Math.max(name.length, key.length) > 3 &&
    !/^https?$/.test(name);
  return nearest(key, known.filter(isRival), 1);
}
