import * as fs from 'fs';
import * as path from 'path';
import { Release } from './release';
import { FileReference } from '../application/helm-inputs';
import { SourceSpec } from '../application/spec';
import { isSameRepository } from '../core/repository-url';
import { isExactVersion, isOciRepository, pullArguments } from '../helm/chart';
import { MAX_VALUES_FILE_BYTES } from '../helm/limits';
import { escapeForSet } from '../helm/parameter';
import { readValues } from '../helm/values-reader';
import { writeValues } from '../helm/values-writer';
import { quote, within } from '../util/errors';
import { Files, listFiles, readText } from '../util/files';
import { hclBlock, hclList, hclString, moduleHead, modulePath } from '../util/hcl';

type LocalCopies = Readonly<Record<string, string>>;

/** A module of `helm_release` resources. */
export function terraformFiles(releases: readonly Release[], copies: LocalCopies): Files {
  const files: Files = {};
  const resources = releases.map((release) => within(release.application.node.path, () => resource(release, releases, copies, files)));
  return { ...files, 'main.tf': [moduleHead('helm', '>= 3.0'), ...resources].join('\n') };
}

function resource(release: Release, all: readonly Release[], copies: LocalCopies, files: Files): string {
  const { id, helm, wave } = release;
  if (helm.skipSchemaValidation) throw new Error('Terraform\'s Helm provider cannot skip a chart\'s schema; remove skipSchemaValidation, or use writeScript');
  if (release.namespaceMetadata) throw new Error('a helm_release cannot set managedNamespaceMetadata; make the namespace yourself, or use writeScript');

  // Files are written afresh, since the provider and Terraform would each read some of them in their own way.
  const layers = release.valueFiles.map((file) => localFile(file, copies)).filter((file) => !helm.ignoreMissingValueFiles || fs.existsSync(file))
    .map((file) => within(file, () => writeValues(readValues(readText(file, MAX_VALUES_FILE_BYTES)))));
  if (release.values) layers.push(writeValues(readValues(release.values)));
  const values = layers.map((text, i) => {
    const name = `values/${id}${i < layers.length - 1 ? `.${i + 1}` : ''}.yaml`;
    files[name] = text;
    return `file(${modulePath(name)})`;
  });
  const parameters = [...release.parameters, ...release.fileParameters.map(({ name, file }) => {
    const local = localFile(file, copies);
    return { flag: '--set-string', name, value: escapeForSet(within(local, () => readText(local, MAX_VALUES_FILE_BYTES))) };
  })];
  const earlier = all.filter((other) => other.wave < wave);
  const awaited = earlier.filter((other) => other.wave === earlier.at(-1)!.wave || release.application._dependsOn.has(other.application));

  return hclBlock(`resource "helm_release" "${id}"`, {
    name: hclString(release.name),
    namespace: hclString(release.namespace),
    ...chartOf(release, copies, files),
    create_namespace: release.createNamespace || undefined,
    skip_crds: helm.skipCrds,
    pass_credentials: helm.passCredentials,
    reset_values: true,
    wait: wave < all.at(-1)!.wave,
    values: hclList(values),
    set: hclList(parameters.map(({ flag, name, value }) => `{ name = ${hclString(name)}, value = ${hclString(value)}, type = "${flag === '--set' ? 'auto' : 'string'}" }`)),
    depends_on: hclList(awaited.map((other) => `helm_release.${other.id}`)),
  });
}

function chartOf({ id, source }: Release, copies: LocalCopies, files: Files): Record<string, string> {
  const { repoURL, chart, targetRevision = '' } = source;
  if (pullArguments(source)) {
    if (!isExactVersion(targetRevision)) throw new Error(`Terraform cannot follow the range ${quote(targetRevision)}; name one version of the chart, or use writeScript`);
    const version = hclString(targetRevision);
    return chart ? { repository: hclString(isOciRepository(repoURL) ? `oci://${repoURL}` : repoURL), chart: hclString(chart), version } : { chart: hclString(repoURL), version };
  }
  const folder = path.join(localCopy(source, copies), source.path!);
  if (!fs.existsSync(path.join(folder, 'Chart.yaml'))) throw new Error(`${folder} has no Chart.yaml; correct localCopies`);
  if (fs.readdirSync(folder).some((name) => name.startsWith('.argocd-source'))) throw new Error(`${folder} has an .argocd-source file, which only Argo CD reads; move its parameters to the Application`);
  for (const file of [...listFiles(folder), path.join(folder, '.helmignore')].filter(fs.existsSync)) {
    files[path.join('charts', id, path.relative(folder, file))] = fs.readFileSync(file);
  }
  return { chart: modulePath(`charts/${id}`) };
}

function localFile(file: FileReference, copies: LocalCopies): string {
  if ('url' in file) throw new Error(`a helm_release cannot download the value file ${quote(file.url)}; make it a layer, or use writeScript`);
  return path.join(localCopy(file.source, copies), file.path);
}

function localCopy({ repoURL, chart, targetRevision = 'HEAD' }: SourceSpec, copies: LocalCopies): string {
  const key = chart ? `${repoURL.replace(/\/+$/, '')}/${chart}` : repoURL;
  const given = Object.keys(copies);
  const found = given.find((candidate) => candidate === `${key}#${targetRevision}`) ?? given.find((candidate) => isSameRepository(candidate, key));
  if (found === undefined) {
    throw new Error(`a helm_release cannot fetch files from ${quote(key)}; give a copy of it at ${quote(targetRevision)} as localCopies: { ${JSON.stringify(key)}: "<folder>" }, or use writeScript`);
  }
  if (!fs.existsSync(copies[found])) throw new Error(`the local copy ${quote(copies[found])} does not exist; correct localCopies`);
  return copies[found];
}
