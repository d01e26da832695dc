/** How Helm and kubectl (both through Go's yaml.v2) type an unquoted scalar. It is neither YAML 1.1 nor 1.2. */

const WORDS = new Map<string, boolean | number | null>();
for (const [value, words] of [
  [true, 'y Y yes Yes YES on On ON true True TRUE'],
  [false, 'n N no No NO off Off OFF false False FALSE'],
  [null, ' ~ null Null NULL'],
  [NaN, '.nan .NaN .NAN'],
  [Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'],
  [-Infinity, '-.inf -.Inf -.INF'],
] as const) {
  for (const word of words.split(' ')) WORDS.set(word, value);
}

const LONGEST_WORD = 'false'.length;
const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const SIGNED_BINARY = /^0b([-+])([01]+)$/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const FRACTION = /^\.\d+(_\d+)*(e[-+]?\d+(_\d+)*)?$/i;

/** Integers are bigint, because Go keeps them apart from floats when they are keys. */
export type TypedScalar = string | boolean | number | bigint | null;

/** Whether this is a word for true, false, null or a special number. */
export function isPlainWord(source: string): boolean {
  return source.length <= LONGEST_WORD && WORDS.has(source);
}

export function resolvePlain(source: string): TypedScalar {
  if (isPlainWord(source)) return WORDS.get(source) as TypedScalar;
  // Every number starts with a digit or with a sign that comes before the digits.
  if (source[0] > '9' || (source[0] === '.' && !FRACTION.test(source))) return source;

  const digits = source.replace(/_/g, '');
  const integer = digits.length < 100 ? INTEGER.exec(digits.replace(SIGNED_BINARY, '$10b$2')) : null;
  if (integer) {
    const size = BigInt(integer[2].replace(/^0(?=\d)/, '0o'));
    if (size < 2n ** 64n) return integer[1] === '-' ? -size : size;
  }
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : source;
}

/** The text of a float that is used as a key: Go prints it as the shortest float32. */
export function floatKey(value: number): string {
  const single = Math.fround(value);
  if (!Number.isFinite(single)) return Number.isNaN(single) ? '.nan' : `${single < 0 ? '-' : ''}.inf`;
  if (Object.is(single, -0)) return '-0';
  let precision = 1;
  while (Math.fround(Number(single.toPrecision(precision))) !== single) precision++;
  const shortest = Number(single.toPrecision(precision));
  const [mantissa, exponent] = shortest.toExponential().split('e');
  return Number(exponent) < -4 || Number(exponent) >= 6
    ? `${mantissa}e${exponent[0]}${exponent.slice(1).padStart(2, '0')}`
    : String(shortest);
}
