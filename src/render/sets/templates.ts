/** Puts a result's parameters into the strings of some data. */
import { Parameters } from './parameters';
import { templatesIn } from '../../model/go-template';
import { unique } from '../../util/collections';
import { quote } from '../../util/errors';
import { getKey, isMap, setKey } from '../../util/json';
import { memoize } from '../../util/memoize';

export interface TemplateEngine {
  /** Each text, filled in. Calls that are made together, with one list of texts, are the cheapest. */
  fill(texts: readonly string[], parameters: Parameters): Promise<string[]>;
}

const textsIn = memoize((data: object) => unique(templatesIn(data, []).map(({ text }) => text)));

export function hasTemplates(data: object): boolean {
  return textsIn(data).length > 0;
}

/** A copy with its keys and strings filled in. As in Argo CD, the nulls of its maps are lost. */
export async function fillIn<T extends object>(data: T, parameters: Parameters, engine: TemplateEngine): Promise<T> {
  const texts = textsIn(data);
  const results = texts.length > 0 ? await engine.fill(texts, parameters) : [];
  const filled = new Map(texts.map((text, index) => [text, results[index]]));

  const copy = (value: unknown): unknown => {
    if (typeof value === 'string') return filled.get(value) ?? value;
    if (Array.isArray(value)) return value.map(copy);
    if (!isMap(value)) return value;
    const map: Record<string, unknown> = {};
    for (const [key, item] of Object.entries(value)) {
      if (item !== null) setKey(map, filled.get(key) ?? key, copy(item));
    }
    return map;
  };
  return copy(data) as T;
}

/** The templates of a set with no `goTemplate`. A tag is a parameter's name, and any other tag stays. */
export const OLD_STYLE: TemplateEngine = {
  fill: async (texts, parameters) => texts.map((text) => replaceTags(text, parameters)),
};

function replaceTags(text: string, parameters: Parameters): string {
  if (!/\{\{.*\}\}/.test(text)) return text;
  return text.replace(/\{\{([^]*?)(\}\}|$)/g, (tag: string, name: string, end: string) => {
    if (!end) throw new Error(`the template ${quote(text)} has a "{{" with no "}}"`);
    const value = getKey(parameters, name.trim());
    return typeof value === 'string' && name.trim() ? value : tag;
  });
}
