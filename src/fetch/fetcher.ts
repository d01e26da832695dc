import { ChartCache } from './chart-cache';
import { Fetched } from './fetched';
import { clone } from './git';
import { Helm } from './helm';
import { Workspace } from './workspace';
import { ChartLocation, isExactVersion, pullArguments } from '../helm/chart';
import { readMapFile } from '../helm/chart-folder';
import { withoutCredentials } from '../util/credentials';
import { messageOf, quote } from '../util/errors';

/** Gets each chart and repository once. */
export class Fetcher {
  constructor(
    private readonly workspace: Workspace,
    private readonly helm: Helm,
    private readonly cache?: ChartCache,
  ) {}

  public async fetch(location: ChartLocation): Promise<Fetched> {
    const { repoURL, chart } = location;
    const revision = location.targetRevision || 'HEAD';
    const get = (): Promise<Fetched> =>
      pullArguments(location) ? this.pull(location) : clone(this.workspace, repoURL, revision);
    try {
      return await this.workspace.once([repoURL, chart, revision], get);
    } catch (error) {
      const what = chart ? `the chart ${chart} from ${repoURL}` : repoURL;
      throw new Error(withoutCredentials(`cannot fetch ${what} at ${quote(revision)}: ${messageOf(error)}`, [repoURL]));
    }
  }

  private async pull(location: ChartLocation): Promise<Fetched> {
    const version = location.targetRevision ?? '';
    if (!isExactVersion(version)) {
      const root = await this.helm.pull(location);
      return { root, revision: String(readMapFile(root, 'Chart.yaml').version) };
    }
    const copy = this.workspace.newFolder();
    if (this.cache?.restore(location, copy)) return { root: copy, revision: version };
    const root = await this.helm.pull(location);
    this.cache?.keep(location, root);
    return { root, revision: version };
  }
}
