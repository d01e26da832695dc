/** Templates that will not do what they seem to. */
import { GeneratorSettings, generatorsIn, SetSpec } from './set-spec';
import { actionsOf, LITERAL_BRACES, TYPED_MARK } from './template-text';
import { sourcesOf } from '../../application/spec';
import { ArgoCheck } from '../../core/check';
import { Report } from '../../core/report';
import { formatPath, quote } from '../../util/errors';
import { eachString, Json, KeyPath } from '../../util/json';
import { nearest } from '../../util/suggest';

export const HELM_BUILT_IN =
  /(^|[\s(|$])\.(Values|Release|Chart|Capabilities|Files|Template)\b|^(include|tpl|required) /;
const BARE_WORDS = ['end', 'else', 'break', 'continue', 'nil', 'true', 'false', 'now', 'uuidv4', 'list', 'dict'];

/** What the lists give for each parameter, and whether that is all that the set has. */
interface Parameters {
  readonly values: Map<string, Json[]>;
  readonly isComplete: boolean;
}

export function checkTemplates(spec: SetSpec, report: Report): void {
  const generators = generatorsIn(spec.generators);
  const parameters: Parameters = {
    values: new Map(),
    isComplete:
      generators.length > 0 &&
      generators.every(({ settings }) => settings.generators || (settings.elements?.length && !settings.elementsYaml)),
  };
  for (const [key, value] of generators.flatMap(({ settings }) => settings.elements ?? []).flatMap(Object.entries)) {
    parameters.values.set(key, [...(parameters.values.get(key)?.slice(0, 50) ?? []), value]);
  }

  const check = (text: string, path: KeyPath): void => {
    if (text.includes('{{')) (spec.goTemplate ? checkGoText : checkOldText)(text, [...path], spec, parameters, report);
  };
  eachString(spec.template, check, undefined, ['spec', 'template']);
  for (const { settings, at, depth } of generators) {
    if (depth === 0) eachString(settings.template, check, undefined, [...at, 'template']);
  }
  if (spec.templatePatch) checkPatch(spec, report);
  if (spec.templatePatch) check(spec.templatePatch, ['spec', 'templatePatch']);

  const isOwnName = ({ settings }: { settings: GeneratorSettings }): boolean =>
    Boolean(settings.template?.metadata.name);
  const isOneElement = generators.length === 1 && generators[0].settings.elements?.length === 1;
  if (
    !spec.template.metadata.name?.includes('{{') &&
    !spec.templatePatch &&
    !generators.some(isOwnName) &&
    !isOneElement
  ) {
    report.warn(
      ArgoCheck.TEMPLATE,
      "the template's name holds no parameter, and Argo CD refuses two Applications of one name; put one in it",
      ['spec', 'template', 'metadata'],
    );
  }
}

const isInValues = (path: KeyPath): boolean =>
  path.includes('helm') && (path.includes('valuesObject') || path.includes('values'));

function checkGoText(
  text: string,
  at: KeyPath,
  { goTemplateOptions }: SetSpec,
  { values, isComplete }: Parameters,
  report: Report,
): void {
  const { actions, isUnclosed } = actionsOf(text);
  const where = formatPath(at);
  if (isUnclosed) {
    return report.error(
      ArgoCheck.TEMPLATE,
      `${where} has a {{ that is never closed; close it, or use ArgoTemplate.literal`,
      at,
    );
  }
  if (text.includes(TYPED_MARK)) {
    report.warn(
      ArgoCheck.TEMPLATE,
      `${where} stays a string, since ArgoTemplate.typed works only as a whole Helm value; use templatePatch for other fields`,
      at,
    );
  }
  // Inside a block, the dot may be something else, and a missing key may never be reached.
  const hasBlocks = actions.some((action) => /^(if|range|with)\b/.test(action));

  for (const action of new Set(actions)) {
    const code = action.replace(/"(?:[^"\\]|\\.)*"|`[^`]*`/g, '""');
    const shown = quote(`{{ ${action} }}`);
    // The second form is how values text holds a string.
    const [, key, deeper] = /^(?:printf "%v" )?\.(\w+)([\w.]*)(?: \| toJson)?$/.exec(action) ?? [];
    const given = values.get(key);
    if (HELM_BUILT_IN.test(code) && !given) {
      report.error(
        ArgoCheck.TEMPLATE,
        `${where} has Helm's ${shown}, which the ApplicationSet would try to fill in; wrap the text in ArgoTemplate.literal`,
        at,
      );
    } else if (/^[A-Za-z][\w.[\]/-]*$/.test(action) && !BARE_WORDS.includes(action)) {
      report.error(
        ArgoCheck.TEMPLATE,
        `${where} has the old-style ${shown}; write {{ .${action} }}, or set goTemplate to false`,
        at,
      );
    } else if (key && !given && isComplete && !hasBlocks) {
      const meant = nearest(key, values.keys());
      const fix = meant ? `did you mean .${meant}?` : 'add it, or use ArgoTemplate.literal';
      report[goTemplateOptions?.includes('missingkey=error') ? 'error' : 'warn'](
        ArgoCheck.TEMPLATE,
        `${where} has ${shown}, but no element has that parameter; ${fix}`,
        at,
      );
    } else if (
      given?.some((value) => typeof value !== 'string') &&
      !deeper &&
      isInValues(at) &&
      (action.startsWith('printf') || (at.includes('valuesObject') && /^\{\{[^{]*\}\}$/.test(text)))
    ) {
      report.warn(
        ArgoCheck.TEMPLATE,
        `${where} turns the parameter ${key} into a string, though its elements give it another type; use ArgoTemplate.typed('.${key}')`,
        at,
      );
    }
  }
}

/** An old-style template leaves alone what it does not know. */
function checkOldText(text: string, at: KeyPath, _spec: SetSpec, { values }: Parameters, report: Report): void {
  if (text.includes(LITERAL_BRACES) || text.includes(TYPED_MARK)) {
    return report.error(
      ArgoCheck.TEMPLATE,
      `${formatPath(at)} uses ArgoTemplate, which needs Go templates; remove goTemplate: false`,
      at,
    );
  }
  const dotted = actionsOf(text).actions.find(
    (action) => /^\.\w/.test(action) && (!at.includes('helm') || values.has(action.slice(1))),
  );
  if (dotted) {
    report.warn(
      ArgoCheck.TEMPLATE,
      `${formatPath(at)} has ${quote(`{{ ${dotted} }}`)}, which an old-style template leaves as it is; drop the dot, or use Go templates`,
      at,
    );
  }
}

function checkPatch({ templatePatch, template }: SetSpec, report: Report): void {
  const sets = (field: string): boolean => new RegExp(`(^|[\\s{,])"?${field}"?:`).test(templatePatch!);
  const warn = (problem: string): void =>
    report.warn(ArgoCheck.TEMPLATE, `templatePatch ${problem}`, ['spec', 'templatePatch']);
  const helms = sourcesOf(template.spec).map(({ source }) => source.helm);
  if (sets('sources') && template.spec.sources) {
    warn("replaces the template's sources whole; give every source there, or in the template alone");
  }
  if (sets('source') && template.spec.sources) {
    warn("sets source, which Argo CD ignores beside the template's sources; patch sources");
  }
  if (/^ {1,4}project:/m.test(templatePatch!)) warn('cannot change the project; template it in the template itself');
  if (sets('valuesObject') && helms.some((helm) => helm?.values)) {
    warn("sets valuesObject, which wins whole over the template's values text; use ArgoTemplate.typed in the values");
  }
  if (sets('valuesObject') && helms.some((helm) => helm?.valuesObject)) {
    warn("fails on any nested map that the template's valuesObject has too; use ArgoTemplate.typed in the values");
  }
}
