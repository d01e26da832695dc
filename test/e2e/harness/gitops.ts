import * as fs from 'fs';
import * as path from 'path';
import { App, AppProps, Chart } from 'cdk8s';
import { Argo } from './argo';
import { GitRepository } from './repositories';
import { ArgoAppOfApps, ArgoAppOfAppsProps, ArgoCheck, ArgoChecks, ArgoSettings } from '../../../src';
import { docBlock } from '../../support/docs';
import { scratch } from '../../support/files';

/** A git repository that holds the synth output of one app-of-apps. */
export class GitOps extends GitRepository {
  public readonly repository = { url: this.url, revision: 'main', path: 'dist' };

  constructor(
    private readonly argo: Argo,
    public readonly root: string,
    private readonly appProps: AppProps = {},
  ) {
    super();
  }

  /** Synthesizes and commits. The first time it applies the root, and later it only has Argo CD look again. */
  public async push(fill: (children: Chart) => unknown, rootProps: Partial<ArgoAppOfAppsProps> = {}) {
    const outdir = path.join(this.folder, 'dist');
    const isFirst = !fs.existsSync(outdir);
    fs.rmSync(outdir, { recursive: true, force: true });
    const app = new App({ ...this.appProps, outdir });
    ArgoChecks.disable(app, ArgoCheck.ORDERING_SETTINGS);
    const children = new Chart(app, 'apps');
    fill(children);
    new ArgoAppOfApps(new Chart(app, 'root'), this.root, {
      children,
      repository: this.repository,
      syncPolicy: { automated: { prune: true } },
      ...rootProps,
    });
    app.synth();
    const revision = await this.commit();

    if (!isFirst) {
      await this.argo.refresh(this.root);
    } else if (this.appProps.yamlOutputType) {
      await this.argo.cluster.shell('kubectl apply -f dist/*root', { cwd: this.folder });
    } else {
      await this.argo.cluster.shell(docBlock('apply-root'), { cwd: this.folder });
    }
    return revision;
  }

  /** The same, and waits until the root has synced that commit. */
  public async deploy(...args: Parameters<GitOps['push']>) {
    const revision = await this.push(...args);
    await this.argo.compared(this.root, ({ status }) =>
      expect(status.sync).toMatchObject({ status: 'Synced', revision }),
    );
  }
}

/** Applies settings in the way that the docs give. */
export function applySettings({ cluster }: Argo, settings = new ArgoSettings()) {
  const files = Object.entries(settings.configMapPatches).map(([name, patch]) => [
    `${name}.json`,
    JSON.stringify(patch),
  ]);
  return cluster.shell(docBlock('patch-settings'), { cwd: scratch(Object.fromEntries(files)) });
}
