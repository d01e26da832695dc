import { asOperand } from './dialects';
import { asLiteral, TYPED_MARK } from '../../model/go-template';
import { required, text as textShape } from '../../util/shape';
import { readArgument, readTexts } from '../../util/shape-reader';

/** Text for an ApplicationSet's template. It needs Go templates. */
export class ArgoTemplate {
  /** Text whose `{{ }}` the ApplicationSet leaves alone, such as a template for Helm's `tpl`. */
  public static literal(text: string): string {
    const given = readArgument('ArgoTemplate.literal', 'text', text, required(textShape));
    return asLiteral(given);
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
    return `${TYPED_MARK}{{ toJson ${asOperand(expression.trim())} }}`;
  }

  private constructor() {}
}
