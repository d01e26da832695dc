import * as path from 'path';
import { inspect } from 'util';
import { Chart } from 'cdk8s';
import { echoChart, freePort, GitRepository, HelmRepository, HELMS, kubeconfigFor, toolEnv } from './harness';
import {
  ArgoApplication,
  ArgoApplicationSet,
  ArgoCrdsOnly,
  ArgoCrdSource,
  ArgoGenerator,
  ArgoHelmApplicationProps,
  ArgoProject,
  ArgoSource,
  ArgoTesting,
  HelmBootstrap,
  HelmChart,
  HelmOwned,
  HelmParameter,
  HelmValueFile,
  HelmValues,
} from '../../src';
import { helmApp, manifestOf, newChart, synth, warningsOf } from '../support/constructs';
import { scratch, scratchFile } from '../support/files';
import { attempt } from '../support/programs';

const git = new GitRepository();
const charts = new HelmRepository();
const destination = { namespace: 'default' };
const inGit = () => HelmChart.fromGit(git.url, '.');

/** Each has the word that must not be seen in every piece of its secret. Nothing listens at the host. */
const ADDRESSES = [
  'http://me:s3cret@HOST/a',
  "http://me:s3cret'1s3cret@HOST/a",
  'http://me:s3cret/1s3cret@HOST/a',
  'http://me:s3cret"1s3cret@2s3cret#3s3cret@HOST/a',
  'http://s3cret@HOST/a',
  'http://HOST/a?private_token=s3cret',
  `http://me:s3cret${'0'.repeat(150)}@HOST/a`,
];

/** Each place of an Application that takes an address. */
const PLACES: Record<string, (url: string) => Partial<ArgoHelmApplicationProps>> = {
  repository: (url) => ({ chart: HelmChart.fromRepository(url, 'web', '1.0.0') }),
  registry: (url) => ({ chart: HelmChart.fromRepository(url.replace('http', 'oci'), 'web', '1.0.0') }),
  artifact: (url) => ({ chart: HelmChart.fromOciArtifact(url.replace('http', 'oci'), '1.0.0') }),
  git: (url) => ({ chart: HelmChart.fromGit(url, '.') }),
  'file-in-git': (url) => ({ chart: inGit(), valueFiles: [HelmValueFile.fromGit(url, 'a.yaml')] }),
  'file-by-url': (url) => ({ chart: inGit(), valueFiles: [HelmValueFile.fromUrl(url)] }),
  'file-parameter': (url) => ({ chart: inGit(), fileParameters: [{ name: 'a', file: HelmValueFile.fromUrl(url) }] }),
  parameter: (url) => ({ chart: inGit(), parameters: [HelmParameter.raw('a', url)] }),
  server: (url) => ({ chart: inGit(), destination: { server: url, ...destination } }),
};

/** Mistakes whose message names an address. */
const MISTAKES: ((url: string, chart: Chart) => unknown)[] = [
  (url) => HelmChart.fromRepository('web', url, '1.0.0'),
  (url) => HelmChart.fromOci(`${url}/web:2`, '1'),
  (url) => HelmChart.fromOciArtifact(`${url}/web:2`, '1'),
  (url) => HelmValues.fromFile(url),
  (url, chart) => helmApp({ chart: url as never }, chart),
  (url, chart) => new ArgoCrdsOnly(chart, 'a', { source: ArgoCrdSource.fromFiles(url) }),
  (url, chart) =>
    new ArgoCrdsOnly(chart, 'a', { source: ArgoCrdSource.fromRelease('v3.4.3', { mirror: url, cacheDir: scratch() }) }),
  (url, chart) => new ArgoCrdsOnly(chart, 'a', { source: ArgoCrdSource.fromHelmChart(HelmChart.fromGit(url, '.')) }),
  (url, chart) => ArgoTesting.render(helmApp(PLACES.git(url), chart), { cacheDir: scratch() }),
  (url, chart) => synth(['a', 'b'].map((id) => helmApp({ ...PLACES.server(url), releaseName: 'web' }, chart, id))[0]),
  (url, chart) =>
    new HelmBootstrap([helmApp(PLACES.server(url), chart, 'a'), helmApp({ destination }, chart, 'b')]).writeScript(
      scratch(),
    ),
  (url, chart) => {
    const applications = [helmApp(PLACES.server(url), chart, 'a'), helmApp({ destination }, chart, 'b')];
    for (const each of applications) {
      HelmOwned.forApplication(chart, `own-${each.name}`, each, { kubernetesVersion: '1.36' });
    }
    synth(chart);
  },
  (url, chart) => {
    const sourceHydrator = {
      drySource: ArgoSource.git({ url, path: 'a' }),
      syncSource: { url, targetBranch: 'a', path: 'a' },
    };
    synth(new ArgoApplication(chart, 'a', { project: new ArgoProject(chart, 'strict'), sourceHydrator }));
  },
  (url, chart) => {
    const template = {
      name: '{{ .a }}',
      project: new ArgoProject(chart, 'strict'),
      sources: [ArgoSource.git({ url, path: 'a' })],
    };
    synth(new ArgoApplicationSet(chart, 'a', { generators: [ArgoGenerator.git({ url })], template }));
  },
];

/** All that a step prints or throws, as Node would show it. */
function said(step: () => unknown) {
  let thrown = '';
  const warnings = warningsOf(() => {
    try {
      step();
    } catch (error) {
      thrown = inspect(error);
    }
  });
  return [...warnings, thrown].join('\n');
}

let host: string;
beforeAll(async () => {
  host = `127.0.0.1:${await freePort()}`;
  await git.commit(echoChart('web'));
});

// Go reads the host of an address whose password holds / or # as "me", so no program may look a name up.
const proxy = () => ({ http_proxy: `http://${host}`, https_proxy: `http://${host}`, no_proxy: '127.0.0.1' });

test.each(['s3cret!', 's3cret%2fa', "s3c'ret", 's3c@ret'])(
  'install.sh hides %s, which Helm and git encode anew',
  async (password) => {
    const url = `${charts.url.replace('//', `//me:${password}@`)}/absent`;
    for (const place of [PLACES.repository, PLACES.git]) {
      const folder = scratch();
      new HelmBootstrap([helmApp({ destination, ...place(url) })]).writeScript(folder);
      const env = { ...toolEnv(), ...proxy(), KUBECONFIG: kubeconfigFor(host) };
      const { stderr } = await attempt(path.join(folder, 'install.sh'), [], { env });
      expect(stderr).toContain('/absent');
      expect(stderr).not.toMatch(/s3c|ret@/);
    }
  },
);

test.each(ADDRESSES)('%s shows its secret in no message, log or dry run', async (address) => {
  const url = address.replace('HOST', host);
  const texts: string[] = [];
  const record = (text: string) => {
    expect(text.trim()).not.toBe('');
    texts.push(text);
  };
  const saved = { ...process.env };
  Object.assign(process.env, proxy());
  for (const mistake of MISTAKES) record(said(() => mistake(url, newChart())));
  process.env = saved;

  const manifests: object[] = [];
  const env = { ...toolEnv(), ...proxy(), KUBECONFIG: kubeconfigFor(host) };
  for (const [name, propsFor] of Object.entries(PLACES)) {
    const make = (more = {}, chart = newChart()) => helmApp({ destination, ...propsFor(url), ...more }, chart, name);
    const chart = newChart();
    record(said(() => synth(make({ project: new ArgoProject(chart, 'strict') }, chart))));
    texts.push(
      said(() => new HelmBootstrap([make()]).writeTerraform(scratch(), { localCopies: { [git.url]: git.folder } })),
    );

    const folder = scratch();
    const refusal = said(() => {
      manifests.push(manifestOf(make()));
      new HelmBootstrap([make()]).writeScript(folder);
    });
    texts.push(refusal);
    for (const flags of refusal ? [] : [['--dry-run'], []]) {
      const { stdout, stderr } = await attempt(path.join(folder, 'install.sh'), flags, { env });
      record(stdout + stderr);
    }
  }

  const project = manifestOf(new ArgoProject(newChart(), 'default'));
  const file = scratchFile('apps.json', JSON.stringify([project, ...manifests]));
  for (const { helm } of HELMS) {
    record(
      (
        await attempt('cdk8s-argocd', ['render', file, url, '--helm-executable', helm, '--cache-dir', scratch()], {
          env,
        })
      ).stderr,
    );
  }
  record((await attempt('cdk8s-argocd', ['import', file, url])).stderr);
  record((await attempt('cdk8s-argocd', ['render', file, '--jobs', url])).stderr);

  expect(
    texts
      .join('\n')
      .split('\n')
      .filter((line) => line.includes('s3cret')),
  ).toEqual([]);
});
