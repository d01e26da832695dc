import { Files } from './files';

/** A chart whose keys and comments would break a careless generator. */
export const ODD_KEYS = [
  'a.b',
  'with space',
  'quo"te',
  "it's",
  'back\\slash',
  '*/',
  'new\nline',
  'u\u2028x',
  '1st',
  'é',
];
const ODD_NAMES = ['class', 'constructor', '__proto__', 'toString', 'typing'];

export const ODD_CHART: Files = {
  'Chart.yaml': 'apiVersion: v2\nname: 1-odd.chart\nversion: "1.0.0\\nboom()"\n',
  'values.yaml': [...ODD_KEYS, ...ODD_NAMES]
    .map((key) => {
      const comment = '# -- Ends */ boom(); """ \\\n# @ts-nocheck\n# type: ignore[\n';
      const spelt = JSON.stringify(key).replace('\u2028', '\\u2028');
      return `${comment}${spelt}: { text: "*/ \\u2028 \\"\\"\\"" }\n`;
    })
    .join(''),
};
