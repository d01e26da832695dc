/** The Go templates in an ApplicationSet's strings. */
import { TemplateDialect } from '../../application/layers';
import { doubleQuoted } from '../../helm/values-writer';
import { eachString, KeyPath } from '../../util/json';
import { required, text as textShape } from '../../util/shape';
import { readArgument, readTexts } from '../../util/shape-reader';

export const LITERAL_BRACES = '{{`{{`}}';
export const TYPED_MARK = '{{/* typed */}}';

/** Text for an ApplicationSet's template. It needs Go templates. */
export class ArgoTemplate {
  /** Text whose `{{ }}` the ApplicationSet leaves alone, such as a template for Helm's `tpl`. */
  public static literal(text: string): string {
    // A run of braces is escaped whole, so that no brace is left beside the escape's own.
    return readArgument('ArgoTemplate.literal', 'text', text, required(textShape)).replace(
      /\{{2,}/g,
      (braces) => `{{\`${braces}\`}}`,
    );
  }

  /**
   * A whole Helm value that keeps the type that the generator gave it: a number, a boolean, null, a list or a map.
   *
   * @param expression Such as `.replicas`, with no braces.
   */
  public static typed(expression: string): string {
    readTexts('ArgoTemplate.typed', { expression });
    if (expression.trimStart().startsWith('{{')) {
      throw new Error('ArgoTemplate.typed: write the expression with no braces, as in ".replicas"');
    }
    return `${TYPED_MARK}{{ toJson ${operand(expression.trim())} }}`;
  }

  private constructor() {}
}

const ACTION = /(\{\{(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|[^"`{}]|\{(?!\{)|\}(?!\}))*\}\})/;
const COMMENT = /\{\{-? ?\/\*[^]*?\*\/ ?-?\}\}/g;
const CONTROL = /^(-|\/\*|(if|else|end|range|with|define|template|block|break|continue)\b|\$\w* *:?=)|-$/;

const bodyOf = (action: string): string => action.slice(2, -2).trim();
const operand = (expression: string): string => (/^[$.][\w.]*$/.test(expression) ? expression : `(${expression})`);

/** What stands between the braces of each action, and whether some `{{` is never closed. */
export function actionsOf(text: string): { actions: string[]; isUnclosed: boolean } {
  const parts = text.replace(COMMENT, '').split(ACTION);
  return {
    actions: parts
      .filter((_, i) => i % 2 === 1)
      .map((action) =>
        bodyOf(action)
          .replace(/^- | -$/g, '')
          .trim(),
      ),
    isUnclosed: parts.some((part, i) => i % 2 === 0 && part.includes('{{')),
  };
}

/** A string as a YAML scalar that is still that one string once the template has run, whatever the generator gives. */
function writeString(text: string): string | undefined {
  if (!text.includes('{{')) return undefined;
  if (isTyped(text)) return text.slice(TYPED_MARK.length);
  const parts = text.split(ACTION);
  const actions = parts.filter((_, i) => i % 2 === 1).map(bodyOf);
  if (actions.some((action) => CONTROL.test(action)) || actions.every((action) => /^`\{+`$/.test(action))) {
    return `"${parts.map((part, i) => (i % 2 === 1 ? part : doubleQuoted(part).slice(1, -1))).join('')}"`;
  }
  const format = parts.map((part, i) => (i % 2 === 1 ? '%v' : part.replace(/%/g, '%%'))).join('');
  return `{{ printf ${doubleQuoted(format)} ${actions.map(operand).join(' ')} | toJson }}`;
}

function isTyped(text: string): boolean {
  return text.startsWith(TYPED_MARK) && text.slice(TYPED_MARK.length).replace(ACTION, '') === '';
}

export const GO_TEMPLATES: TemplateDialect = {
  writeString,
  needsText(values) {
    let found: KeyPath | undefined;
    eachString(values, (text, path) => {
      if (!found && isTyped(text)) found = [...path];
    });
    return found;
  },
};

/** An old-style template puts a parameter's text in as it is, and its tags hold nothing that YAML would escape. */
export const OLD_TEMPLATES: TemplateDialect = { writeString: () => undefined, needsText: () => undefined };
