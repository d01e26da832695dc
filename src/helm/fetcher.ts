import { createHash } from 'crypto';
import * as fs from 'fs';
import * as os from 'os';
import * as path from 'path';
import { ChartLocation, isExactVersion, isGitRange, pullArguments } from './chart';
import { MAX_VALUES_FILE_BYTES } from './limits';
import { readYaml } from './yaml-reader';
import { messageOf, quote } from '../util/errors';
import { isInside, publishFolder, readText } from '../util/files';
import { isMap, JsonMap } from '../util/json';
import { execute, once, Steps, withoutCredentials } from '../util/steps';

/** A repository's checkout, or an unpacked chart. */
export interface Fetched { readonly root: string; readonly revision: string }

interface Repository { readonly name: string; readonly url: string }

/** A run of Helm is short, and spends a third of it collecting garbage unless it is told to wait. */
const FEWER_COLLECTIONS = { GOGC: 'off', GOMEMLIMIT: '256MiB' };

/** Gets charts and repositories with Helm and git, and so with the user's own credentials. */
export class Fetcher {
  private readonly work = fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-argocd-'));

  /** @param cacheDir Keeps charts of an exact version from one run to the next. */
  constructor(public readonly helm: string = 'helm', private readonly cacheDir?: string) {}

  public dispose(): void {
    fs.rmSync(this.work, { recursive: true, force: true });
  }

  public temporaryFolder(): string {
    return fs.mkdtempSync(path.join(this.work, 't'));
  }

  public* fetch(location: ChartLocation): Steps<Fetched> {
    const { repoURL, chart, targetRevision } = location;
    const revision = targetRevision || 'HEAD';
    try {
      return yield* once([repoURL, chart, revision], () => (pullArguments(location) ? this.pull(location) : this.clone(repoURL, revision)));
    } catch (error) {
      throw new Error(withoutCredentials(`cannot fetch ${chart ? `the chart ${chart} from ` : ''}${repoURL} at ${quote(revision)}: ${messageOf(error)}`));
    }
  }

  /** The output of `helm template`. Like Argo CD, it builds the chart's dependencies if some are missing. */
  public* template(chart: string, args: readonly string[]): Steps<string> {
    if (!fs.existsSync(path.join(chart, 'Chart.yaml'))) throw new Error('the source\'s path holds no Chart.yaml; correct it');
    yield* once(['dependencies', chart], () => this.buildDependencies(chart));
    return yield* execute({ program: this.helm, args: ['template', '.', ...args], cwd: chart, env: { ...FEWER_COLLECTIONS, ...process.env } });
  }

  private* pull(location: ChartLocation): Steps<Fetched> {
    const { repoURL, chart, targetRevision = '' } = location;
    const key = createHash('sha256').update(JSON.stringify([repoURL, chart, targetRevision])).digest('hex').slice(0, 32);
    const root = path.resolve(this.cacheDir && isExactVersion(targetRevision) ? path.join(this.cacheDir, 'charts-v1') : this.work, key);
    if (!fs.existsSync(root)) {
      const folder = this.temporaryFolder();
      const known = chart ? (yield* this.knownRepositories()).find(({ url }) => isSameUrl(url, repoURL)) : undefined;
      const env = known && this.configuredWith([known]);
      // Helm sends a repository's credentials only when it is named by its alias.
      if (known) yield* execute({ program: this.helm, args: ['repo', 'update', '--', known.name], env });
      const where = known ? [`--version=${targetRevision}`, '--', `${known.name}/${chart}`] : pullArguments(location)!;
      yield* execute({ program: this.helm, args: ['pull', '--untar', `--untardir=${folder}`, ...where], env });
      const unpacked = fs.readdirSync(folder).map((name) => path.join(folder, name)).find((each) => fs.existsSync(path.join(each, 'Chart.yaml')))!;
      publishFolder(root, (draft) => fs.cpSync(unpacked, draft, { recursive: true }));
    }
    return { root, revision: isExactVersion(targetRevision) ? targetRevision : String(readChartFile(root, 'Chart.yaml').version) };
  }

  private* clone(url: string, revision: string): Steps<Fetched> {
    if (isGitRange(revision)) throw new Error('only Argo CD can match a range against git tags; name a branch, a tag or a commit');
    const git = (cwd: string, ...args: string[]): Steps<string> => execute({ program: 'git', args, cwd, env: { GIT_TERMINAL_PROMPT: '0' } });
    const root = this.temporaryFolder();
    yield* git(root, 'init', '--quiet');
    yield* git(root, 'remote', 'add', '--', 'origin', url);
    // A server gives out a commit only by its whole hash.
    const isShortHash = /^[\da-f]{7,39}$/.test(revision);
    yield* git(root, 'fetch', '--quiet', ...isShortHash ? ['--tags', 'origin'] : ['--depth=1', 'origin', revision]);
    yield* git(root, '-c', 'core.autocrlf=false', 'checkout', '--quiet', isShortHash ? revision : 'FETCH_HEAD', '--');
    if (fs.existsSync(path.join(root, '.gitmodules'))) yield* git(root, 'submodule', '--quiet', 'update', '--init', '--recursive');
    return { root, revision: (yield* git(root, 'rev-parse', 'HEAD')).trim() };
  }

  private* buildDependencies(chart: string): Steps<void> {
    const present = subchartsOf(chart).map((file) => (file.endsWith('.tgz') ? file.replace(/-v?\d+\.\d+\.\d+.*/, '') : readChartFile(path.join(chart, 'charts', file), 'Chart.yaml').name));
    if (dependenciesOf(chart).every(({ name }) => present.includes(name))) return;
    const known = yield* this.knownRepositories();
    const urls = new Set(dependenciesOf(chart).map(({ repository }) => String(repository)));
    const repositories = [...urls].flatMap((url, i) => {
      const alias = /^(?:@|alias:)(.*)/.exec(url)?.[1];
      return known.find((each) => each.name === alias || isSameUrl(each.url, url)) ?? (/^https?:/.test(url) ? [{ name: `dependency-${i}`, url }] : []);
    });
    try {
      yield* execute({ program: this.helm, args: ['dependency', 'build'], cwd: chart, env: this.configuredWith(repositories) });
    } catch (error) {
      // Helm says this when it could not get an index.
      const cause = messageOf(error).replace(/^no cached repo[^]*/, 'a repository did not answer');
      throw new Error(withoutCredentials(`cannot get the chart's dependencies from ${[...urls].join(', ')}: ${cause}`));
    }
  }

  private knownRepositories(): Steps<Repository[]> {
    const { helm } = this;
    return once(['repositories'], function* () {
      const file = (yield* execute({ program: helm, args: ['env', 'HELM_REPOSITORY_CONFIG'] })).trim();
      return fs.existsSync(file) ? (readChartFile(path.dirname(file), path.basename(file)).repositories ?? []) as unknown as Repository[] : [];
    });
  }

  /** A private configuration, so that Helm neither changes the user's nor refreshes every repository in it. */
  private configuredWith(repositories: readonly Repository[]): NodeJS.ProcessEnv {
    const folder = this.temporaryFolder();
    fs.writeFileSync(path.join(folder, 'repositories.yaml'), JSON.stringify({ repositories }), { mode: 0o600 });
    return { HELM_REPOSITORY_CONFIG: path.join(folder, 'repositories.yaml'), HELM_REPOSITORY_CACHE: folder };
  }
}

/** A path in a fetched source. A symbolic link cannot lead out of it. */
export function placeIn({ root }: Fetched, relative: string): string {
  const file = path.join(root, relative);
  if (!isInside(root, file) || (fs.existsSync(file) && !isInside(fs.realpathSync(root), fs.realpathSync(file)))) {
    throw new Error(`${quote(relative)} leads outside its repository, which Argo CD refuses`);
  }
  return file;
}

/** A YAML map of a chart, or an empty one if the file is absent. */
export function readChartFile(chart: string, name: string): JsonMap {
  const file = path.join(chart, name);
  return (fs.existsSync(file) && readYaml(readText(file, MAX_VALUES_FILE_BYTES)).map(({ data }) => data).find(isMap)) || {};
}

function dependenciesOf(chart: string): JsonMap[] {
  return (readChartFile(chart, 'Chart.yaml').dependencies ?? readChartFile(chart, 'requirements.yaml').dependencies ?? []) as JsonMap[];
}

/** The names of the folders and archives in a chart's `charts`. */
function subchartsOf(chart: string): string[] {
  return fs.existsSync(path.join(chart, 'charts')) ? fs.readdirSync(path.join(chart, 'charts')) : [];
}

function isSameUrl(a: string, b: string): boolean {
  return a.replace(/\/+$/, '') === b.replace(/\/+$/, '');
}
