// Makes lib/index.js one file whose modules run on first use. A program then pays only for the classes that it names.
const fs = require('fs');
const path = require('path');
const { buildSync } = require('esbuild');

const lib = path.join(__dirname, '..', 'lib');
const outfile = path.join(lib, 'index.js');

// The exports keep their form, which is how Node finds their names for an ES module.
const contents = fs
  .readFileSync(outfile, 'utf8')
  .replace(/^var (\w+) = (require\(".*"\));$/gm, 'var $1 = new Proxy({}, { get: (_, name) => $2[name] });');

buildSync({
  stdin: { contents, resolveDir: lib },
  outfile,
  bundle: true,
  platform: 'node',
  packages: 'external',
  minifyWhitespace: true,
  lineLimit: 160,
});
