/** The cases of fixtures/values-cases.json that are refused, and the cause that the message must name. */
export const REFUSED_CASES: Record<string, RegExp> = {
  numbers: /values\.b is an unsafe integer/,
  'file-scalars': /line \d+: .* is an unsafe integer/,
  'file-nullKey': /line 1: a key is null/,
  'file-inf': /line 1: x is Infinity, which Helm refuses/,
  'file-multi': /line \d: a second document starts here, which Helm 3 ignores and Helm 4 merges/,
  'file-listDoc': /line 1: the document is a list, but values must be a map/,
  'file-scalarDoc': /line 1: the document is the string "a"/,
  'file-noEol': /line 1: this block string ends the text with no final newline/,
};
