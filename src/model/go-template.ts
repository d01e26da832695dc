/** The Go templates in the strings of an ApplicationSet, an ExternalSecret or a SealedSecret. */
import { findStrings, KeyPath, PlacedString } from '../util/json';

/** What `ArgoTemplate.literal` and `ArgoTemplate.typed` leave in a text. */
export const LITERAL_BRACES = '{{`{{`}}';
export const TYPED_MARK = '{{/* typed */}}';

const ACTION = /(\{\{(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|[^"`{}]|\{(?!\{)|\}(?!\}))*\}\})/;
const COMMENT = /\{\{-? ?\/\*[^]*?\*\/ ?-?\}\}/g;
/** A bare `.Release` or `.Chart` is more likely a generator's parameter. */
const HELM_BUILT_IN =
  /(^|[\s(|$])\.(Values\b|(Release|Chart|Capabilities|Files|Template)\.[A-Z])|^(include|tpl|required) /;

/** An action with its braces, or the plain text between two. */
export interface TemplatePart {
  readonly text: string;
  readonly isAction: boolean;
}

export function partsOf(template: string): TemplatePart[] {
  return template.split(ACTION).map((text, index) => ({ text, isAction: index % 2 === 1 }));
}

/** A template that gives this very text. */
export function asLiteral(text: string): string {
  // A run of braces is escaped whole, so that no brace is left beside the escape's own.
  return text.replace(/\{{2,}/g, (braces) => `{{\`${braces}\`}}`);
}

/** The text of a part that depends on no data, such as the escapes of `asLiteral`. */
export function constantOf({ text, isAction }: TemplatePart): string | undefined {
  return isAction ? /^\{\{ *(["`])([^"`\\]*)\1 *\}\}$/.exec(text)?.[2] : text;
}

export function bodyOf(action: TemplatePart): string {
  return action.text.slice(2, -2).trim();
}

/** What stands between the braces of each action, without comments and the marks that trim space. */
export function actionsOf(template: string): string[] {
  const actions = partsOf(template.replace(COMMENT, '')).filter(({ isAction }) => isAction);
  return actions.map((action) =>
    bodyOf(action)
      .replace(/^- | -$/g, '')
      .trim(),
  );
}

export function hasUnclosedAction(template: string): boolean {
  return partsOf(template.replace(COMMENT, '')).some(({ text, isAction }) => !isAction && text.includes('{{'));
}

/** Whether an action uses what only Helm gives a template, such as `.Values`. */
export function isForHelm(action: string): boolean {
  return HELM_BUILT_IN.test(action);
}

/** Whether the dot may be something else than a result somewhere in it. */
export function movesTheDot(template: string): boolean {
  return /\{\{-?\s*(range|with|define|block)\b/.test(template);
}

/** Each string of some data that has `{{`. */
export function templatesIn(data: unknown, at: KeyPath): PlacedString[] {
  return findStrings(data, at, (text) => text.includes('{{'));
}
