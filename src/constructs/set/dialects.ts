/** How values are written as text inside an ApplicationSet's template. */
import { doubleQuoted } from '../../helm/values-writer';
import { bodyOf, partsOf, TYPED_MARK } from '../../model/go-template';
import { isNoTemplate } from '../../model/specs';
import { findStrings } from '../../util/json';
import { TemplateDialect } from '../application/layers';

/** An action that gives no value, or that trims the text beside it. */
const CONTROL = /^(-|\/\*|(if|else|end|range|with|define|template|block|break|continue)\b|\$\w* *:?=)|-$/;
const ESCAPED_BRACES = /^`\{+`$/;

export const GO_TEMPLATES: TemplateDialect = {
  writeString,
  needsText: (values) => findStrings(values, [], isTyped)[0]?.at,
};

/** An old-style template puts a parameter's text in as it is, and its tags hold nothing that YAML would escape. */
export const OLD_TEMPLATES: TemplateDialect = { writeString: () => undefined, needsText: () => undefined };

/** An expression in a form that can be an argument. */
export function asOperand(expression: string): string {
  return /^[$.][\w.]*$/.test(expression) ? expression : `(${expression})`;
}

/** A string as a YAML scalar that is still that one string once the template has run, whatever the generator gives. */
function writeString(text: string): string | undefined {
  if (isNoTemplate(text)) return undefined;
  if (isTyped(text)) return text.slice(TYPED_MARK.length);
  const parts = partsOf(text);
  const actions = parts.filter(({ isAction }) => isAction).map(bodyOf);

  const staysInPlace =
    actions.some((action) => CONTROL.test(action)) || actions.every((action) => ESCAPED_BRACES.test(action));
  if (staysInPlace) {
    const escaped = parts.map((part) => (part.isAction ? part.text : doubleQuoted(part.text).slice(1, -1)));
    return `"${escaped.join('')}"`;
  }
  const format = parts.map((part) => (part.isAction ? '%v' : part.text.replaceAll('%', '%%'))).join('');
  return `{{ printf ${doubleQuoted(format)} ${actions.map(asOperand).join(' ')} | toJson }}`;
}

/** Whether it is all one result of `ArgoTemplate.typed`. */
function isTyped(text: string): boolean {
  if (!text.startsWith(TYPED_MARK)) return false;
  const rest = partsOf(text.slice(TYPED_MARK.length)).filter((part) => part.text !== '');
  return rest.length <= 1 && rest.every(({ isAction }) => isAction);
}
