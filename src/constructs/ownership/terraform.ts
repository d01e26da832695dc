import * as fs from 'fs';
import * as path from 'path';
import { chartCopy, isSameFolder } from './chart-copy';
import { LocalCopies } from './local-copies';
import { Release } from './release';
import { isExactVersion, isOciRepository, pullArguments } from '../../helm/chart';
import { escapeForSet } from '../../helm/parameter';
import { readValues } from '../../helm/values-reader';
import { writeValues } from '../../helm/values-writer';
import { SetArgument } from '../../render/helm-inputs';
import { quote, within } from '../../util/errors';
import { Files, readText } from '../../util/files';
import { hclBlock, hclList, hclString, moduleHead, modulePath } from '../../util/hcl';
import { MAX_VALUES_FILE_BYTES } from '../../util/limits';

/** A Terraform module with a `helm_release` for each release. */
export class BootstrapModule {
  public readonly files: Files = {};
  /** Where in it charts are copied to. */
  public readonly chartCopies: string[] = [];

  /** @param releases In the order of their waves. */
  constructor(
    private readonly releases: readonly Release[],
    private readonly folder: string,
    private readonly localCopies: LocalCopies,
  ) {
    const resources = releases.map((release) => within(release.application.node.path, () => this.resource(release)));
    this.files['main.tf'] = [moduleHead('helm', '>= 3.0'), ...resources].join('\n');
  }

  private resource(release: Release): string {
    const { id, helm, wave } = release;
    refuseWhatProviderLacks(release);
    return hclBlock(`resource "helm_release" "${id}"`, {
      name: hclString(release.name),
      namespace: hclString(release.namespace),
      ...this.chartAttributes(release),
      create_namespace: release.createNamespace || undefined,
      skip_crds: helm.skipCrds,
      pass_credentials: helm.passCredentials,
      reset_values: true,
      wait: wave < this.releases.at(-1)!.wave,
      values: hclList(this.addValues(release).map((file) => `file(${modulePath(file)})`)),
      set: hclList(this.parametersOf(release).map(setBlockOf)),
      depends_on: hclList(this.awaitedBy(release).map((other) => `helm_release.${other.id}`)),
    });
  }

  private chartAttributes(release: Release): Record<string, string> {
    const { repoURL, chart, targetRevision = '' } = release.source;
    if (!pullArguments(release.source)) return { chart: modulePath(this.addChartCopy(release)) };
    if (!isExactVersion(targetRevision)) {
      const fix = 'name one version of the chart, or use writeScript';
      throw new Error(`Terraform cannot follow the range ${quote(targetRevision)}; ${fix}`);
    }
    const version = hclString(targetRevision);
    if (!chart) return { chart: hclString(repoURL), version };
    const repository = isOciRepository(repoURL) ? `oci://${repoURL}` : repoURL;
    return { repository: hclString(repository), chart: hclString(chart), version };
  }

  /** Gives the copy's path in the module. */
  private addChartCopy({ id, source }: Release): string {
    const original = path.join(this.localCopies.folderOf(source), source.path!);
    const copy = `charts/${id}`;
    const files = chartCopy(original, this.folder);
    if (!isSameFolder(original, path.join(this.folder, copy))) {
      this.chartCopies.push(copy);
      for (const [name, content] of Object.entries(files)) this.files[`${copy}/${name}`] = content;
    }
    return copy;
  }

  /** Files are written afresh, since the provider and Terraform would each read some of them in their own way. */
  private addValues({ id, helm, valueFiles, values }: Release): string[] {
    const named = valueFiles.map((file) => this.localCopies.fileOf(file));
    const present = helm.ignoreMissingValueFiles ? named.filter((file) => fs.existsSync(file)) : named;
    const layers = present.map((file) => within(file, () => readValues(readText(file, MAX_VALUES_FILE_BYTES))));
    if (values) layers.push(readValues(values));

    return layers.map((layer, index) => {
      const isLast = index === layers.length - 1;
      const file = isLast ? `values/${id}.yaml` : `values/${id}.${index + 1}.yaml`;
      this.files[file] = writeValues(layer);
      return file;
    });
  }

  private parametersOf({ parameters, fileParameters }: Release): SetArgument[] {
    const ofFiles = fileParameters.map(({ name, file }): SetArgument => {
      const local = this.localCopies.fileOf(file);
      const content = within(local, () => readText(local, MAX_VALUES_FILE_BYTES));
      return { flag: '--set-string', name, value: escapeForSet(content) };
    });
    return [...parameters, ...ofFiles];
  }

  private awaitedBy({ application, wave }: Release): Release[] {
    const earlier = this.releases.filter((other) => other.wave < wave);
    const dependencies = application._dependsOn.value;
    return earlier.filter((other) => other.wave === earlier.at(-1)!.wave || dependencies.includes(other.application));
  }
}

function refuseWhatProviderLacks({ helm, namespaceMetadata }: Release): void {
  if (helm.skipSchemaValidation) {
    const cause = "Terraform's Helm provider cannot skip a chart's schema";
    throw new Error(`${cause}; remove skipSchemaValidation, or use writeScript`);
  }
  if (namespaceMetadata) {
    const cause = 'a helm_release cannot set managedNamespaceMetadata';
    throw new Error(`${cause}; make the namespace yourself, or use writeScript`);
  }
}

function setBlockOf({ flag, name, value }: SetArgument): string {
  const type = flag === '--set' ? 'auto' : 'string';
  return `{ name = ${hclString(name)}, value = ${hclString(value)}, type = "${type}" }`;
}
