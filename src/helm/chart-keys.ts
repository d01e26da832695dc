import { ChartFiles, subchartFiles } from './chart-files';
import { Mentions } from './mentions';
import { mergeValues, valuesAt } from './merge';
import { findStrings, getKey, getPath, isMap, Json, JsonMap } from '../util/json';
import { nearest } from '../util/suggest';
import { readYaml } from '../util/yaml/reader';

export interface UnknownKey {
  readonly path: readonly string[];
  readonly meant?: string;
}

const ALWAYS_OPEN = /(annotations|labels|selector)$|^global$/i;

/** Where a walk stands in the chart's defaults and schema. */
interface Place {
  readonly path: readonly string[];
  readonly defaults: Json | undefined;
  readonly schemas: readonly JsonMap[];
  readonly isPassedOn: boolean;
}

/** The keys that one chart knows. */
export class ChartKeys {
  /** Nothing, if we cannot read what Helm has read. */
  public static of(files: ChartFiles): ChartKeys | undefined {
    const [about, defaults] = ['Chart.yaml', 'values.yaml'].map((name) => readLeniently(files.get(name)));
    return about && defaults && new ChartKeys(files, about, defaults);
  }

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
    const subcharts = subchartFiles(files).map(ChartKeys.of);
    const unlisted = subcharts.flatMap((subchart) =>
      subchart && !dependencies.some(({ name }) => name === subchart.about.name) ? [subchart.about] : [],
    );
    for (const { name, alias } of [...unlisted, ...dependencies]) {
      this.subcharts.set(
        String(alias ?? name),
        subcharts.find((subchart) => subchart?.about.name === name),
      );
    }
    // Conditions and tags are values that Helm itself reads.
    const switches = dependencies.flatMap(({ condition, tags }) => [
      ...String(condition ?? '')
        .split(',')
        .filter(Boolean)
        .map((path) => path.trim().split('.')),
      ...(tags ? [['tags']] : []),
    ]);
    this.defaults = mergeValues([...switches.map((path) => valuesAt(path, null)), defaults]);
    this.schema = readLeniently(files.get('values.schema.json'), JSON.parse) ?? {};

    // A library chart's templates run on its parent's values.
    this.mentions = new Mentions(
      subcharts.flatMap((subchart) => (subchart?.about.type === 'library' ? [subchart.mentions] : [])),
    );
    for (const [name, text] of files) if (!/^(charts|crds)\/|\.md$/.test(name)) this.mentions.read(text);
  }

  public unknownIn(values: JsonMap): UnknownKey[] {
    // A value may itself be a template, which the chart gives to `tpl`.
    const mentions = new Mentions([this.mentions]);
    for (const { text } of findStrings(values, [], (each) => each.includes('{{'))) mentions.read(text);
    return this.walk(values, this.root(), mentions);
  }

  private root(): Place {
    return { path: [], defaults: this.defaults, schemas: this.expand(this.schema), isPassedOn: false };
  }

  private walk(values: JsonMap, place: Place, mentions: Mentions): UnknownKey[] {
    const { path, defaults, schemas } = place;
    const properties = schemas.map((schema) => schema.properties).filter(isMap);
    const known = [
      ...[defaults, ...properties].filter(isMap).flatMap(Object.keys),
      ...(path.length === 0 ? [...this.subcharts.keys(), 'global'] : []),
    ];
    if (
      ALWAYS_OPEN.test(path.at(-1) ?? '') ||
      (path.length > 0 && !(isMap(defaults) && Object.keys(defaults).length > 0))
    ) {
      return [];
    }
    const isPassedOn =
      place.isPassedOn ||
      mentions.passesOn(path) ||
      schemas.some((schema) => isMap(schema.additionalProperties) || schema.patternProperties);

    return Object.entries(values).flatMap(([key, value]): UnknownKey[] => {
      const at = [...path, key];
      if (known.includes(key)) {
        if (!isMap(value)) return [];
        const inner = {
          path: at,
          defaults: getPath(defaults, [key]),
          schemas: properties.flatMap((each) => this.expand(getKey(each, key))),
          isPassedOn,
        };
        return path.length === 0 && this.subcharts.has(key)
          ? this.walkSubchart(key, value, inner, mentions)
          : this.walk(value, inner, mentions);
      }
      if (mentions.has(at)) return [];
      if (!isPassedOn) {
        return [
          {
            path: at,
            meant: nearest(key, known) ?? known.find((name) => key.length > 5 && name.startsWith(key.slice(0, -1))),
          },
        ];
      }
      // Any key may go in a map that is passed on whole, so only a near miss of one that is not set is worth a word.
      const stem = (name: string): string => name.replace(/\d/g, '');
      const candidates = known.filter(
        (name) =>
          !Object.hasOwn(values, name) &&
          stem(name) !== stem(key) &&
          Math.max(name.length, key.length) > 3 &&
          !/^https?$/.test(name),
      );
      const meant = nearest(key, candidates, 1);
      return meant ? [{ path: at, meant }] : [];
    });
  }

  /** A key is unknown only if the subchart, the parent's defaults for it and the parent's templates all lack it. */
  private walkSubchart(name: string, values: JsonMap, place: Place, mentions: Mentions): UnknownKey[] {
    const subchart = this.subcharts.get(name);
    if (!subchart) return [];
    const root = {
      ...subchart.root(),
      defaults: mergeValues([subchart.defaults, isMap(place.defaults) ? place.defaults : {}]),
    };
    return subchart
      .walk(values, root, subchart.mentions)
      .map(({ path, meant }) => ({ path: [name, ...path], meant }))
      .filter(({ path }) => !mentions.has(path));
  }

  /** A schema, and those that it refers to or combines. */
  private expand(schema: Json | undefined, seen: Set<Json> = new Set()): JsonMap[] {
    if (!isMap(schema) || seen.has(schema)) return [];
    seen.add(schema);
    const referred =
      typeof schema.$ref === 'string' && schema.$ref.startsWith('#/')
        ? getPath(this.schema, schema.$ref.slice(2).split('/'))
        : undefined;
    return [
      schema,
      ...[referred, schema.allOf, schema.anyOf, schema.oneOf].flat().flatMap((each) => this.expand(each, seen)),
    ];
  }
}

/** A map that Helm has accepted already. Nothing, if it is in a form that our reader refuses. */
export function readLeniently(text: string = '{}', parse?: (text: string) => Json): JsonMap | undefined {
  try {
    return mergeValues((parse ? [parse(text)] : readYaml(text).map(({ data }) => data)).filter(isMap));
  } catch {
    return undefined;
  }
}
