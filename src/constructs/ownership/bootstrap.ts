import { LocalCopies } from './local-copies';
import { Release } from './release';
import { releasesInOrder } from './release-order';
import { scriptFiles } from './script';
import { BootstrapModule } from './terraform';
import { unrecordedModule, unrecordedScript } from './unrecorded';
import { writtenBy } from '../../synth/written-by';
import { publicAddress } from '../../util/credentials';
import { Job, writeOutput } from '../../util/output/writer';
import { listOf, required, struct, textMap } from '../../util/shape';
import { readArgument, readTexts } from '../../util/shape-reader';
import { APPLICATION, ArgoApplication, IArgoApplication } from '../application/application';

/** Options for `HelmBootstrap.writeTerraform`. */
export interface HelmBootstrapTerraformOptions {
  /**
   * Folders that hold what Terraform cannot fetch: charts in git, and value files.
   * What is needed is copied into the module.
   *
   * A key is a git repository's address, or `<repository>/<chart>` for an unpacked chart. It may end in `#<revision>`.
   *
   * @default - none
   */
  readonly localCopies?: { [address: string]: string };
}

const TERRAFORM_OPTIONS = struct<HelmBootstrapTerraformOptions>({ localCopies: textMap });

/** The releases and values of some Applications, for use without Argo CD. */
export class HelmBootstrap {
  private readonly applications: ArgoApplication[];

  /** @param applications Helm Applications for one cluster. They are read when files are written. */
  constructor(applications: IArgoApplication[]) {
    this.applications = readArgument(
      'HelmBootstrap',
      'applications',
      applications,
      required(listOf(APPLICATION)),
    ) as ArgoApplication[];
    if (this.applications.length === 0) throw new Error('HelmBootstrap: applications is empty; give at least one');
  }

  /**
   * Writes `install.sh` and a folder `values`.
   *
   * Before each upgrade, the script gives Helm's marks to the objects that Argo CD has created.
   */
  public writeScript(dir: string): void {
    readTexts('HelmBootstrap.writeScript', { dir });
    const releases = releasesInOrder(this.applications);
    writeOutput(dir, {
      kind: 'install script',
      ...writtenBy(this.applications),
      ...installedBy(releases),
      files: scriptFiles(releases),
      executables: ['install.sh'],
      findUnrecorded: () => unrecordedScript(dir),
    });
  }

  /** Writes a Terraform module with one `helm_release.<namespace>_<release>` for each release. */
  public writeTerraform(dir: string, options?: HelmBootstrapTerraformOptions): void {
    readTexts('HelmBootstrap.writeTerraform', { dir });
    const given = readArgument('HelmBootstrap.writeTerraform', 'options', options, TERRAFORM_OPTIONS);
    const releases = releasesInOrder(this.applications);
    const { files, chartCopies } = new BootstrapModule(releases, dir, new LocalCopies(given?.localCopies ?? {}));
    writeOutput(dir, {
      kind: 'bootstrap module',
      ...writtenBy(this.applications),
      ...installedBy(releases),
      files,
      findUnrecorded: () => unrecordedModule(dir, chartCopies),
    });
  }
}

function installedBy(releases: readonly Release[]): Pick<Job, 'resources' | 'cluster'> {
  return {
    resources: releases.map(({ namespace, name }) => `${namespace}/${name}`),
    cluster: publicAddress(releases[0].cluster),
  };
}
