import * as fs from 'fs';
import * as path from 'path';
import { FEWER_COLLECTIONS } from './programs';
import { loginFor } from './registry-login';
import { Workspace } from './workspace';
import { ChartLocation, isInRegistries, pullArguments } from '../helm/chart';
import { dependenciesOf, isChartFolder, missingDependencies, readMapFile } from '../helm/chart-folder';
import { withoutCredentials } from '../util/credentials';
import { messageOf, quote, UnknownError } from '../util/errors';

/** An entry of Helm's repositories.yaml. Its other fields, such as a password, go along with it. */
interface Repository {
  readonly name: string;
  readonly url: string;
}

export interface HelmOptions {
  readonly helmExecutable?: string;
  /** The OCI registries that have no TLS, as `host:port`. */
  readonly plainHttpRegistries?: string[];
  /** Whether what would have to be fetched is unknown. */
  readonly offline?: boolean;
}

/** Runs Helm with the user's own credentials, and changes none of its configuration. */
export class Helm {
  constructor(
    private readonly workspace: Workspace,
    private readonly options: HelmOptions = {},
  ) {}

  /** A relative path starts at our working directory. */
  public get program(): string {
    const { helmExecutable = 'helm' } = this.options;
    return path.basename(helmExecutable) === helmExecutable ? helmExecutable : path.resolve(helmExecutable);
  }

  public get isOffline(): boolean {
    return this.options.offline ?? false;
  }

  public requireNetwork(what: string): void {
    if (this.isOffline) throw new UnknownError(`${what} would have to be fetched`, 'leave out --offline');
  }

  public isPlainHttp(url: string): boolean {
    return isInRegistries(url, this.options.plainHttpRegistries);
  }

  /** The user's `user:password` for an OCI registry. */
  public loginFor(registry: string): Promise<string | undefined> {
    return this.workspace.once(['login', registry], async () => {
      const file = await this.run(['env', 'HELM_REGISTRY_CONFIG']);
      return loginFor(registry, file.trim(), this.workspace);
    });
  }

  /** Unpacks a chart, and gives its folder. */
  public async pull(location: ChartLocation): Promise<string> {
    const { repoURL, chart, targetRevision = '' } = location;
    const folder = this.workspace.newFolder();
    const pull = ['pull', '--untar', `--untardir=${folder}`, ...this.schemeFlags([repoURL])];
    const repositories = chart ? await this.knownRepositories() : [];
    const known = repositories.find(({ url }) => isSameUrl(url, repoURL));
    if (known) {
      // Helm sends a repository's credentials only when it is named by its alias.
      const env = this.configuredWith([known]);
      await this.run(['repo', 'update', '--', known.name], { env });
      await this.run([...pull, `--version=${targetRevision}`, '--', `${known.name}/${chart}`], { env });
    } else {
      await this.run([...pull, ...pullArguments(location)!]);
    }
    const unpacked = fs.readdirSync(folder).map((name) => path.join(folder, name));
    const root = unpacked.find(isChartFolder);
    if (!root) throw new Error('what Helm pulled holds no Chart.yaml');
    return root;
  }

  /** The output of `helm template`. Like Argo CD, it builds the chart's dependencies if some are missing. */
  public async template(chart: string, args: readonly string[]): Promise<string> {
    if (!isChartFolder(chart)) throw new Error("the source's path holds no Chart.yaml; correct it");
    await this.workspace.once(['dependencies', chart], () => this.buildDependencies(chart));
    return this.run(['template', '.', ...args], { cwd: chart, env: FEWER_COLLECTIONS });
  }

  /** It changes the chart's folder, and does nothing unless some are missing. */
  public async buildDependencies(chart: string): Promise<void> {
    if (missingDependencies(chart).length === 0) return;
    const remote = dependenciesOf(chart).find(({ repository }) => repository && !/^file:/.test(repository));
    if (remote) this.requireNetwork(`the chart's dependency ${quote(String(remote.name))}`);
    const known = await this.knownRepositories();
    const urls = [...new Set(dependenciesOf(chart).map(({ repository }) => String(repository)))];
    const repositories = urls.flatMap((url, index) => {
      const alias = /^(?:@|alias:)(.*)/.exec(url)?.[1];
      const match = known.find((each) => each.name === alias || isSameUrl(each.url, url));
      if (match) return [match];
      return /^https?:/.test(url) ? [{ name: `dependency-${index}`, url }] : [];
    });
    try {
      await this.run(['dependency', 'build', ...this.schemeFlags(urls)], {
        cwd: chart,
        env: this.configuredWith(repositories),
      });
    } catch (error) {
      // Helm says this when it could not get an index.
      const cause = messageOf(error).replace(/^no cached repo[^]*/, 'a repository did not answer');
      throw new Error(
        withoutCredentials(`cannot get the chart's dependencies from ${urls.join(', ')}: ${cause}`, urls),
      );
    }
  }

  private schemeFlags(urls: readonly string[]): string[] {
    return urls.some((url) => this.isPlainHttp(url)) ? ['--plain-http'] : [];
  }

  private knownRepositories(): Promise<Repository[]> {
    return this.workspace.once(['repositories'], async () => {
      const file = (await this.run(['env', 'HELM_REPOSITORY_CONFIG'])).trim();
      const { repositories } = readMapFile(path.dirname(file), path.basename(file));
      return (repositories ?? []) as unknown as Repository[];
    });
  }

  /** A private configuration, so that Helm neither changes the user's nor refreshes every repository in it. */
  private configuredWith(repositories: readonly Repository[]): NodeJS.ProcessEnv {
    const folder = this.workspace.newFolder();
    const file = path.join(folder, 'repositories.yaml');
    fs.writeFileSync(file, JSON.stringify({ repositories }), { mode: 0o600 });
    return { HELM_REPOSITORY_CONFIG: file, HELM_REPOSITORY_CACHE: folder };
  }

  private run(args: readonly string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}): Promise<string> {
    return this.workspace.run({ program: this.program, args, ...options });
  }
}

function isSameUrl(a: string, b: string): boolean {
  return a.replace(/\/+$/, '') === b.replace(/\/+$/, '');
}
