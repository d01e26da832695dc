import * as fs from 'fs';
import * as path from 'path';
import { Cluster } from './cluster';
import { CURRENT } from './tools';
import { Files, scratch, writeFiles } from '../../support/files';
import { attempt, run } from '../../support/programs';

export const TERRAFORMS = ['terraform', 'tofu'];

const PROVIDERS = path.join(CURRENT, '..', 'plugins', 'registry.terraform.io');

/** A root module, with the cluster's kubeconfig beside it. Providers come from conda-forge and not from a registry. */
export class Terraform {
  public readonly folder = scratch();

  constructor(
    private readonly program: string,
    private readonly cluster: Cluster,
    private readonly env: NodeJS.ProcessEnv = {},
  ) {}

  public async init(files: Files) {
    writeFiles(this.folder, { ...files, kubeconfig: fs.readFileSync(this.cluster.kubeconfig) });
    const plugins = scratch();
    const registry = this.program === 'tofu' ? 'registry.opentofu.org' : 'registry.terraform.io';
    // A link is followed only at the last level.
    for (const provider of ['helm', 'kubernetes']) {
      const [version] = fs.readdirSync(path.join(PROVIDERS, 'hashicorp', provider));
      const [platform] = fs.readdirSync(path.join(PROVIDERS, 'hashicorp', provider, version));
      const place = path.join('hashicorp', provider, version, platform);
      fs.mkdirSync(path.dirname(path.join(plugins, registry, place)), { recursive: true });
      fs.symlinkSync(path.join(PROVIDERS, place), path.join(plugins, registry, place));
    }
    await this.run('init', `-plugin-dir=${plugins}`);
  }

  public run(command: string, ...args: string[]) {
    return run(path.join(CURRENT, this.program), [command, '-no-color', ...args], {
      cwd: this.folder,
      env: { ...this.cluster.env(), ...this.env },
    });
  }

  public attempt(command: string, ...args: string[]) {
    return attempt(path.join(CURRENT, this.program), [command, '-no-color', ...args], {
      cwd: this.folder,
      env: { ...this.cluster.env(), ...this.env },
    });
  }

  /** Applies, and fails unless the next plan is empty. */
  public async converge() {
    await this.run('apply', '-auto-approve');
    await this.run('plan', '-detailed-exitcode');
  }
}
