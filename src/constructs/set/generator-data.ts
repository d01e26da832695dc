/** The free-form data of a generator, in a form that Kubernetes keeps whole. */
import { captureValues, Resolver } from '../../helm/capture';
import { lossesIn } from '../../helm/lossless';
import { writeValues } from '../../helm/values-writer';
import { GeneratorKind, GeneratorSettings } from '../../model/fields/generator-kinds';
import { asResolved } from '../../synth/resolution';
import { formatPath } from '../../util/errors';
import { Json, JsonMap, KeyPath } from '../../util/json';
import { SpecContext } from '../application/build-spec';

export interface GeneratorContext extends SpecContext {
  /** Whether Argo CD runs this generator's own text as a template. */
  readonly isTemplate?: boolean;
}

export function dataFields(
  kind: GeneratorKind,
  data: JsonMap,
  settings: GeneratorSettings,
  context: GeneratorContext,
): GeneratorSettings {
  const resolver: Resolver = (value, keys) => context.resolution.one(value, [...context.at, ...keys]);
  const resolve = (): JsonMap => captureValues(data, [], resolver).data;
  if (kind === 'list') return elementFields((resolve().elements ?? []) as JsonMap[], settings, context);
  return data.parameters ? inputField((resolve().parameters ?? {}) as JsonMap, context) : {};
}

function elementFields(
  elements: JsonMap[],
  { elementsYaml }: GeneratorSettings,
  context: GeneratorContext,
): GeneratorSettings {
  const loss = firstLossIn(elements, [...context.at, 'elements']);
  if (!loss) return { elements: asResolved(elements) };
  if (elementsYaml) throw new Error(`${loss}; move that element into elementsYaml`);

  const writeString = context.isTemplate ? context.dialect?.writeString : undefined;
  // Older CRDs require `elements`, even if it is empty.
  return { elements: [], elementsYaml: asResolved(writeValues(elements, writeString)) };
}

function inputField(parameters: JsonMap, { at }: GeneratorContext): GeneratorSettings {
  const loss = firstLossIn(parameters, [...at, 'parameters']);
  if (loss) throw new Error(`${loss}; change it`);
  return { input: { parameters: asResolved(parameters) } };
}

function firstLossIn(data: Json, at: KeyPath): string | undefined {
  // Generators are the items of a list, and in a list an empty map is safe.
  const [loss] = lossesIn({ generators: [data] });
  return loss && `${formatPath([...at, ...loss.path.slice(2)])} ${loss.reason}`;
}
