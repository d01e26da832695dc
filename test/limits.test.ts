import { scratch } from './support/files';
import { attempt } from './support/programs';

// Each case runs in a process of its own, where a heap of 512 MB and a time-out stop what the limit does not.
const PRELUDE = `
const { App, Chart } = require('cdk8s'), fs = require('fs');
const { ArgoCrdsOnly, ArgoCrdSource, ArgoHelmApplication, ArgoProject, HelmChart, HelmValues } = require('cdk8s-argocd');
const chart = new Chart(new App(), 'apps');
const app = (props) => (new ArgoHelmApplication(chart, 'web', { chart: HelmChart.fromRepository('https://a', 'a', '1'), ...props }), chart.toJson());
const file = (text) => (fs.writeFileSync('in.yaml', text), 'in.yaml');
const layer = (text) => app({ valueLayers: [HelmValues.fromFile(file(text))] });
const nest = (depth, wrap) => Array.from({ length: depth }).reduce(wrap, 1);
const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\\n') + '\\n';
const bomb = 'a0: &a0 [x]\\n' + lines(60, (i) => \`a\${i + 1}: &a\${i + 1} [*a\${i}, *a\${i}]\`);
const command = (name, text) => require('../../lib/cli/main').main(['node', 'cli', name, file(text)]);
const manifest = (rest) => '{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {project: a, destination: {name: a}, source: {repoURL: a, path: a, ' + rest + '}}}\\n';
`;

test.concurrent.each([
  ['app({ values: nest(1e5, (a) => ({ a })) })', 'deeper than 100 levels'],
  ['app({ values: nest(60, (a) => ({ a, b: a })) })', 'past 1,572,864 bytes'],
  ['app({ values: nest(60, (a) => ({ "": [a, a] })) })', 'deeper than 100 levels'],
  ['app({ values: { a: new Array(2 ** 31).fill(0, 0, 9) } })', 'is undefined'],
  ['app({ values: { a: Array(2e6).fill(0) } })', 'past 1,572,864 bytes'],
  ['app({ values: { a: "x".repeat(1.5e6) } })', 'client-side apply'],
  ['app({ values: { a: "\\u0001".repeat(1.5e6) } })', 'etcd stores'],
  ['app({ values: { a: "1".repeat(1e6) + "x", ["1".repeat(2e5)]: 1 } })', 'client-side apply'],
  ['app({ valueLayers: Array(2000).fill(HelmValues.fromYaml("a: {b: 1}")), releaseName: "A" })', 'release name'],
  [
    'app({ metadata: { name: "a-".repeat(1e5) }, syncPolicy: { syncOptions: ["x".repeat(1e5)], retry: { backoff: { duration: "1".repeat(1e5) + "x" } } } })',
    'Kubernetes allows 253',
  ],
  [
    'app({ project: new ArgoProject(chart, "p", { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*a".repeat(30) + "b" }] }), destination: { namespace: "a".repeat(60) } })',
    'forbids',
  ],
  ['layer("a: " + "[".repeat(1e6))', 'deeper than 100 levels'],
  ['layer("- ".repeat(5e5) + "a")', 'deeper than 100 levels'],
  ['layer(lines(1000, (i) => " ".repeat(i) + "a:"))', 'deeper than 100 levels'],
  ['layer(bomb)', 'aliases expand to more than'],
  ['layer("a0: &a0 [x]\\n" + lines(500, (i) => `a${i + 1}: &a${i + 1} [*a${i}]`))', 'deeper than 100 levels'],
  ['layer("#".repeat(3e6))', 'the limit is 2,097,152 bytes'],
  ['layer(lines(3e4, (i) => `k${i}: ${i}`))', 'client-side apply'],
  ['layer("a: \\"" + "\\\\\\n x".repeat(4e5) + "\\"")', 'client-side apply'],
  ['layer("---\\n".repeat(4e5))', 'documents'],
  ['layer("a: [" + "1,".repeat(1e6) + "]")', 'the limit'],
  [
    'new ArgoCrdsOnly(chart, "a", { source: ArgoCrdSource.fromFiles(file("#".repeat(34e6))) })',
    'the limit is 33,554,432 bytes',
  ],
  ['command("import", "#".repeat(34e6))', 'the limit is 33,554,432 bytes'],
  ['command("import", "a: [" + "1,".repeat(1.5e7) + "]")', 'the limit'],
  ['command("import", bomb)', 'aliases expand to more than'],
  [
    'command("import", lines(3000, () => "---\\n" + bomb.split("\\n").slice(0, 17).join("\\n")))',
    'aliases expand to more than',
  ],
  ['command("import", "{a: ".repeat(1e5))', 'deeper than 100 levels'],
  [
    'command("import", manifest("helm: {valuesObject: " + "{a: ".repeat(90) + "1" + "}".repeat(90) + "}"))',
    'name no namespace',
  ],
  ['command("import", manifest("targetRevision: \'" + "{{".repeat(2e5) + "\'"))', 'name no namespace'],
  ['command("render", bomb)', 'aliases expand to more than'],
])('%s ends in "%s"', async (code, message) => {
  const cwd = scratch({
    'main.js': `${PRELUDE}try { ${code}; } catch (error) { console.error(String(error).slice(0, 2000)); }`,
  });
  const { status, stderr } = await attempt(process.execPath, ['--max-old-space-size=512', 'main.js'], {
    cwd,
    timeout: 100_000,
  });
  expect(stderr.slice(0, 3000)).toContain(message);
  expect(stderr).not.toMatch(/TypeError|RangeError|call stack|heap/);
  expect(status).toBeLessThanOrEqual(1);
});
