import { LocalCopies } from './local-copies';
import { PulledCopies } from './pulled-copies';
import { Release } from './release';
import { releasesInOrder } from './release-order';
import { scriptFiles } from './script';
import { BootstrapModule } from './terraform';
import { unrecordedModule, unrecordedScript } from './unrecorded';
import { writtenBy } from '../../synth/written-by';
import { publicAddress } from '../../util/credentials';
import { Job, writeOutput } from '../../util/output/writer';
import { flag, listOf, positive, required, struct, textMap } from '../../util/shape';
import { readArgument, readTexts } from '../../util/shape-reader';
import { APPLICATION, ArgoApplication } from '../application/application';
import { IArgoApplication } from '../application/sync-order';
import { HelmRegistryOptions, REGISTRY_OPTIONS } from '../helm/registry-options';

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

  /**
   * Let each release adopt the objects that exist already, such as those that Argo CD has created.
   *
   * It takes those of other releases too. It needs version 3.1 of the Helm provider.
   *
   * @default false
   */
  readonly takeOwnership?: boolean;

  /**
   * How long Helm waits for each release's objects and hooks.
   *
   * @default - the provider's, which is 300
   */
  readonly timeoutSeconds?: number;
}

const TERRAFORM_OPTIONS = struct<HelmBootstrapTerraformOptions>({
  localCopies: textMap,
  takeOwnership: flag,
  timeoutSeconds: positive,
});

/** The releases and values of some Applications, for use without Argo CD. */
export class HelmBootstrap {
  private readonly applications: ArgoApplication[];
  private readonly registries: HelmRegistryOptions;

  /** @param applications Helm Applications for one cluster. They are read when files are written. */
  constructor(applications: IArgoApplication[], options?: HelmRegistryOptions) {
    this.registries = readArgument('HelmBootstrap', 'options', options, REGISTRY_OPTIONS) ?? {};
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
      files: PulledCopies.use(this.registries, (pulled) => scriptFiles(releases, pulled)),
      executables: ['install.sh'],
      findUnrecorded: () => unrecordedScript(dir),
    });
  }

  /** Writes a Terraform module with one `helm_release.<namespace>_<release>` for each release. */
  public writeTerraform(dir: string, options?: HelmBootstrapTerraformOptions): void {
    readTexts('HelmBootstrap.writeTerraform', { dir });
    const given = readArgument('HelmBootstrap.writeTerraform', 'options', options, TERRAFORM_OPTIONS);
    const releases = releasesInOrder(this.applications);
    // The provider takes whole seconds.
    const timeoutSeconds = given?.timeoutSeconds && Math.ceil(given.timeoutSeconds);
    const { files, chartCopies } = PulledCopies.use(this.registries, (pulled) => {
      const localCopies = new LocalCopies(given?.localCopies ?? {}, pulled);
      return new BootstrapModule(releases, dir, { localCopies, takeOwnership: given?.takeOwnership, timeoutSeconds });
    });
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
