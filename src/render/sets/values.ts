/** The `values` of a generator, which become parameters. */
import { SetContext } from './context';
import { MissingKeyError } from './go/engine';
import { keysAlwaysReadBy } from './go/rewrite';
import { ofStrings, Parameters } from './parameters';
import { fillIn } from './templates';
import { Instance, predates } from '../../model/instance';
import { getPath } from '../../util/json';

export type Values = Readonly<Record<string, string>>;

/** The result with the values, which are filled in from it. */
export async function withValues(result: Parameters, values: Values = {}, context: SetContext): Promise<Parameters> {
  const keys = Object.keys(values);
  if (keys.length === 0) return result;
  const texts = await fillIn(Object.values(values), result, context.engine);
  const entries = keys.map((key, index) => [key, texts[index]]);
  if (context.set.spec.goTemplate) return { ...result, values: ofStrings(Object.fromEntries(entries)) };
  return { ...result, ...Object.fromEntries(entries.map(([key, text]) => [`values.${key}`, text])) };
}

/** The values of a matrix's second generator, with what the first one's result gives them. Releases differ in that. */
export async function valuesInMatrix(values: Values, first: Parameters, context: SetContext): Promise<Values> {
  if (predates(context.instance, '3.4')) return fillIn(values, first, context.engine);
  if (leavesValuesAlone(context.instance)) return values;
  const texts = await Promise.all(Object.values(values).map((text) => fillIfPossible(text, first, context)));
  return Object.fromEntries(Object.keys(values).map((key, index) => [key, texts[index]]));
}

function leavesValuesAlone({ version = '' }: Instance): boolean {
  return /^v?3\.4\.[0-3](?!\d)/.test(version);
}

/** A text that needs a key that the result lacks stays as it is. */
async function fillIfPossible(text: string, result: Parameters, { engine, strictEngine }: SetContext): Promise<string> {
  if (!strictEngine || !text.includes('{{')) return (await fillIn([text], result, engine))[0];

  const chains = keysAlwaysReadBy(text);
  if (chains?.some((keys) => getPath(result, keys) === undefined)) return text;
  try {
    const [filled] = await (chains ? strictEngine.fill([text], result) : strictEngine.fillAlone(text, result));
    return filled;
  } catch (failure) {
    if (failure instanceof MissingKeyError) return text;
    throw failure;
  }
}
