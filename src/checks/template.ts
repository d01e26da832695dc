/** The texts of a template that will not do what they seem to. */
import { Problems } from './check';
import { SetEntry } from '../model/entry';
import { GeneratorSettings } from '../model/fields/generator-kinds';
import { SetSpec } from '../model/fields/set';
import { error, Problem, warning } from '../model/finding';
import { actionsOf, hasUnclosedAction, isForHelm, LITERAL_BRACES, templatesIn, TYPED_MARK } from '../model/go-template';
import { generatorsOf, outerGeneratorsOf, templatesOf } from '../model/set';
import { unique } from '../util/collections';
import { formatPath, quote } from '../util/errors';
import { PlacedString } from '../util/json';
import { nearest } from '../util/suggest';

/** What may stand alone in a Go template with no dot before it. */
const BARE_WORDS = ['end', 'else', 'break', 'continue', 'nil', 'true', 'false', 'now', 'uuidv4', 'list', 'dict'];
const STRING_LITERAL = /"(?:[^"\\]|\\.)*"|`[^`]*`/g;
/** `.name`, `.name.deeper`, or the form in which values text holds such a string. */
const PARAMETER = /^(?<asText>printf "%v" )?\.(?<name>\w+)(?<deeper>[\w.]*)(?: \| toJson)?$/;

/** What a set's lists give to its templates. */
interface Parameters {
  /** By each parameter's name, whether all its values are strings. */
  readonly areStrings: ReadonlyMap<string, boolean>;
  /** Whether the set has no others. */
  readonly isComplete: boolean;
  readonly mustExist: boolean;
}

export function* checkTemplateTexts({ manifest: { spec } }: SetEntry): Problems {
  const parameters = parametersOf(spec);
  const templates = templatesOf(spec, outerGeneratorsOf(spec));
  const strings = [
    ...templates.flatMap(({ template, at }) => templatesIn(template, at)),
    ...templatesIn(spec.templatePatch, ['spec', 'templatePatch']),
  ];
  for (const string of strings) {
    yield* spec.goTemplate ? checkGoTemplate(string, parameters) : checkOldTemplate(string, parameters);
  }
}

function parametersOf(set: SetSpec): Parameters {
  const generators = generatorsOf(set).map(({ settings }) => settings);
  const areStrings = new Map<string, boolean>();
  for (const element of generators.flatMap(({ elements = [] }) => elements)) {
    for (const [name, value] of Object.entries(element)) {
      areStrings.set(name, typeof value === 'string' && (areStrings.get(name) ?? true));
    }
  }
  const isPlain = ({ generators: inner, elements = [], elementsYaml }: GeneratorSettings): boolean =>
    inner !== undefined || (elements.length > 0 && !elementsYaml);
  return {
    areStrings,
    isComplete: generators.length > 0 && generators.every(isPlain),
    mustExist: set.goTemplateOptions?.includes('missingkey=error') ?? false,
  };
}

function* checkGoTemplate(string: PlacedString, parameters: Parameters): Problems {
  const { text, at } = string;
  if (hasUnclosedAction(text)) {
    yield error(at, `${formatPath(at)} has a {{ that is never closed`, 'close it, or use ArgoTemplate.literal');
    return;
  }
  if (text.includes(TYPED_MARK)) {
    const cause = `${formatPath(at)} stays a string, since ArgoTemplate.typed works only as a whole Helm value`;
    yield warning(at, cause, 'use templatePatch for other fields');
  }

  const actions = unique(actionsOf(text));
  // Inside a block, the dot may be something else, and a missing key may never be reached.
  const hasBlocks = actions.some((action) => /^(if|range|with)\b/.test(action));
  const inSight = { ...parameters, isComplete: parameters.isComplete && !hasBlocks };
  for (const action of actions) {
    const problem = problemInAction(action, string, inSight);
    if (problem) yield problem;
  }
}

function problemInAction(action: string, { text, at }: PlacedString, parameters: Parameters): Problem | undefined {
  const { areStrings, isComplete, mustExist } = parameters;
  const { asText, name, deeper } = PARAMETER.exec(action)?.groups ?? {};
  const where = formatPath(at);
  const shown = quote(`{{ ${action} }}`);

  if (isForHelm(action.replace(STRING_LITERAL, '""')) && !areStrings.has(name)) {
    const cause = `${where} has Helm's ${shown}, which the ApplicationSet would try to fill in`;
    return error(at, cause, 'wrap the text in ArgoTemplate.literal');
  }
  if (/^[A-Za-z][\w.[\]/-]*$/.test(action) && !BARE_WORDS.includes(action)) {
    return error(at, `${where} has the old-style ${shown}`, `write {{ .${action} }}, or set goTemplate to false`);
  }
  if (name && isComplete && !areStrings.has(name)) {
    const cause = `${where} has ${shown}, but no element has that parameter`;
    const problem = (mustExist ? error : warning)(at, cause, 'add it, or use ArgoTemplate.literal');
    const meant = nearest(name, areStrings.keys());
    return { ...problem, meant: meant && `.${meant}` };
  }

  const isInValues = at.includes('helm') && (at.includes('valuesObject') || at.includes('values'));
  const isWholeValue = asText !== undefined || (at.includes('valuesObject') && /^\{\{[^{]*\}\}$/.test(text));
  if (areStrings.get(name) === false && !deeper && isInValues && isWholeValue) {
    const cause = `${where} turns the parameter ${name} into a string, though its elements give it another type`;
    return warning(at, cause, `use ArgoTemplate.typed('.${name}')`);
  }
  return undefined;
}

/** An old-style template leaves alone what it does not know. */
function* checkOldTemplate({ text, at }: PlacedString, { areStrings }: Parameters): Problems {
  if (text.includes(LITERAL_BRACES) || text.includes(TYPED_MARK)) {
    yield error(at, `${formatPath(at)} uses ArgoTemplate, which needs Go templates`, 'remove goTemplate: false');
    return;
  }
  // Among Helm's settings, such an action may be meant for the chart.
  const isForSet = (action: string): boolean => !at.includes('helm') || areStrings.has(action.slice(1));
  const dotted = actionsOf(text).find((action) => /^\.\w/.test(action) && isForSet(action));
  if (!dotted) return;
  const cause = `${formatPath(at)} has ${quote(`{{ ${dotted} }}`)}, which an old-style template leaves as it is`;
  yield warning(at, cause, 'drop the dot, or use Go templates');
}
