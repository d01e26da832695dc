import * as fs from 'fs';
import * as path from 'path';
import { chartCopy, isSameFolder } from './chart-copy';
import { Release } from './release';
import { isExactVersion, isOciRepository, pullArguments } from '../../helm/chart';
import { escapeForSet } from '../../helm/parameter';
import { readValues } from '../../helm/values-reader';
import { writeValues } from '../../helm/values-writer';
import { SourceSpec } from '../../model/fields/source';
import { isSameRepository } from '../../model/repository-url';
import { FileReference } from '../../render/helm-inputs';
import { publicAddress } from '../../util/credentials';
import { quote, within } from '../../util/errors';
import { Files, readText } from '../../util/files';
import { hclBlock, hclList, hclString, moduleHead, modulePath } from '../../util/hcl';
import { MAX_VALUES_FILE_BYTES } from '../../util/limits';

type LocalCopies = Readonly<Record<string, string>>;

/** A module of `helm_release` resources, as it is being made. */
export interface Module {
  readonly folder: string;
  readonly localCopies: LocalCopies;
  readonly files: Files;
  /** Where in it charts are copied to. */
  readonly chartCopies: string[];
}

export function terraformModule(releases: readonly Release[], folder: string, localCopies: LocalCopies): Module {
  const module: Module = { folder, localCopies, files: {}, chartCopies: [] };
  const resources = releases.map((release) =>
    within(release.application.node.path, () => resource(release, releases, module)),
  );
  module.files['main.tf'] = [moduleHead('helm', '>= 3.0'), ...resources].join('\n');
  return module;
}

function resource(release: Release, all: readonly Release[], module: Module): string {
  const { localCopies: copies, files } = module;
  const { id, helm, wave } = release;
  if (helm.skipSchemaValidation) {
    throw new Error(
      "Terraform's Helm provider cannot skip a chart's schema; remove skipSchemaValidation, or use writeScript",
    );
  }
  if (release.namespaceMetadata) {
    throw new Error(
      'a helm_release cannot set managedNamespaceMetadata; make the namespace yourself, or use writeScript',
    );
  }

  // Files are written afresh, since the provider and Terraform would each read some of them in their own way.
  const layers = release.valueFiles
    .map((file) => localFile(file, copies))
    .filter((file) => !helm.ignoreMissingValueFiles || fs.existsSync(file))
    .map((file) => within(file, () => writeValues(readValues(readText(file, MAX_VALUES_FILE_BYTES)))));
  if (release.values) layers.push(writeValues(readValues(release.values)));
  const values = layers.map((text, i) => {
    const name = `values/${id}${i < layers.length - 1 ? `.${i + 1}` : ''}.yaml`;
    files[name] = text;
    return `file(${modulePath(name)})`;
  });
  const parameters = [
    ...release.parameters,
    ...release.fileParameters.map(({ name, file }) => {
      const local = localFile(file, copies);
      return {
        flag: '--set-string',
        name,
        value: escapeForSet(within(local, () => readText(local, MAX_VALUES_FILE_BYTES))),
      };
    }),
  ];
  const earlier = all.filter((other) => other.wave < wave);
  const awaited = earlier.filter(
    (other) => other.wave === earlier.at(-1)!.wave || release.application._dependsOn.value.includes(other.application),
  );

  return hclBlock(`resource "helm_release" "${id}"`, {
    name: hclString(release.name),
    namespace: hclString(release.namespace),
    ...chartOf(release, module),
    create_namespace: release.createNamespace || undefined,
    skip_crds: helm.skipCrds,
    pass_credentials: helm.passCredentials,
    reset_values: true,
    wait: wave < all.at(-1)!.wave,
    values: hclList(values),
    set: hclList(
      parameters.map(
        ({ flag, name, value }) =>
          `{ name = ${hclString(name)}, value = ${hclString(value)}, type = "${flag === '--set' ? 'auto' : 'string'}" }`,
      ),
    ),
    depends_on: hclList(awaited.map((other) => `helm_release.${other.id}`)),
  });
}

function chartOf({ id, source }: Release, module: Module): Record<string, string> {
  const { repoURL, chart, targetRevision = '' } = source;
  if (pullArguments(source)) {
    if (!isExactVersion(targetRevision)) {
      throw new Error(
        `Terraform cannot follow the range ${quote(targetRevision)}; name one version of the chart, or use writeScript`,
      );
    }
    const version = hclString(targetRevision);
    return chart
      ? {
          repository: hclString(isOciRepository(repoURL) ? `oci://${repoURL}` : repoURL),
          chart: hclString(chart),
          version,
        }
      : { chart: hclString(repoURL), version };
  }
  const original = path.join(localCopy(source, module.localCopies), source.path!);
  const copy = `charts/${id}`;
  const files = chartCopy(original, module.folder);
  if (!isSameFolder(original, path.join(module.folder, copy))) {
    module.chartCopies.push(copy);
    for (const [name, content] of Object.entries(files)) module.files[`${copy}/${name}`] = content;
  }
  return { chart: modulePath(copy) };
}

function localFile(file: FileReference, copies: LocalCopies): string {
  if ('url' in file) {
    throw new Error(
      `a helm_release cannot download the value file ${quote(file.url)}; make it a layer, or use writeScript`,
    );
  }
  return path.join(localCopy(file.source, copies), file.path);
}

function localCopy({ repoURL, chart, targetRevision = 'HEAD' }: SourceSpec, copies: LocalCopies): string {
  const key = chart ? `${repoURL.replace(/\/+$/, '')}/${chart}` : repoURL;
  const given = Object.keys(copies);
  const findKey = (address: string): string | undefined =>
    given.find((candidate) => candidate === `${address}#${targetRevision}`) ??
    given.find((candidate) => isSameRepository(candidate, address));
  // A key needs no password, so that the message can give one that works.
  const publicKey = publicAddress(key);
  const found = findKey(key) ?? findKey(publicKey);
  if (found === undefined) {
    throw new Error(
      `a helm_release cannot fetch files from ${quote(key)}; give a copy of it at ${quote(targetRevision)} as localCopies: { ${JSON.stringify(publicKey)}: "<folder>" }, or use writeScript`,
    );
  }
  if (!fs.existsSync(copies[found])) {
    throw new Error(`the local copy ${quote(copies[found])} does not exist; correct localCopies`);
  }
  return copies[found];
}
