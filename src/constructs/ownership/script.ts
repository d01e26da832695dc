import { Release } from './release';
import { SCRIPT_HEAD } from './script-runtime';
import { GIT_REPOSITORY_VARIABLES } from '../../fetch/git-variables';
import { isOciRepository, pullArguments } from '../../helm/chart';
import { SourceSpec } from '../../model/fields/source';
import { FileReference } from '../../render/helm-inputs';
import { secretsOf, valueWithoutCredentials } from '../../util/credentials';
import { Files } from '../../util/files';

/** One word of shell that stands for exactly this text. */
function word(text: string): string {
  return /^[\w./:@=-]+$/.test(text) ? text : `'${text.replace(/'/g, "'\\''")}'`;
}

/** install.sh and the files beside it. */
export function scriptFiles(releases: readonly Release[]): Files {
  const files: Files = {};
  const names = [...new Set(releases.map(({ name }) => name))];
  const blocks = releases.map((release) => {
    const isWaitedFor = release.wave < releases[releases.length - 1].wave;
    return `if release ${release.name} ${release.namespace}; then\n${steps(release, isWaitedFor, files)
      .map((step) => `  ${step}\n`)
      .join('')}fi\n`;
  });
  const guard = `for name in $only; do\n  case $name in ${names.map((name) => `'${name}'`).join(' | ')}) ;; *) fail "no release is named $name; there are: ${names.join(' ')}" 2 ;; esac\ndone\n`;
  const secrets = [...new Set(releases.flatMap(addressesOf).flatMap(secretsOf))].sort((a, b) => b.length - a.length);
  const start = [
    '# In a git hook, these would point git at the repository that the hook runs for.',
    `unset ${GIT_REPOSITORY_VARIABLES.join(' ')}`,
    `secrets=(${secrets.map(word).join(' ')})`,
    `${guard}destination ${word(valueWithoutCredentials(releases[0].cluster))}\n`,
  ];
  return { ...files, 'install.sh': [SCRIPT_HEAD, ...start, ...blocks].join('\n') };
}

/** Each text of a release that the script passes to a program, and that may be an address. */
function addressesOf({ source, valueFiles, fileParameters, parameters }: Release): string[] {
  const files = [...valueFiles, ...fileParameters.map(({ file }) => file)];
  return [
    source.repoURL,
    ...files.map((file) => ('url' in file ? urlArgument(file.url) : file.source.repoURL)),
    ...parameters.map(({ value }) => value),
  ];
}

/** Helm splits its flags at commas. */
function urlArgument(url: string): string {
  return url.replace(/[,"]/g, encodeURIComponent);
}

function steps(release: Release, isWaitedFor: boolean, files: Files): string[] {
  const { id, source, helm, metadata } = release;
  const fetches: string[] = [];
  const roots = new Map<SourceSpec, string>();
  const rootOf = (from: SourceSpec): string => {
    if (!roots.has(from)) {
      const name = `repository${roots.size + 1}`;
      fetches.push(`clone ${name} ${word(from.repoURL)} ${word(from.targetRevision || 'HEAD')}`);
      roots.set(from, `"$folder"/${name}`);
    }
    return roots.get(from)!;
  };
  const beside = (name: string, content: string): string => {
    files[name] = content;
    return `"$here"/${name}`;
  };
  const withFile = (file: FileReference, flag: string, command: string): string =>
    'url' in file
      ? `option ${word(flag + urlArgument(file.url))}`
      : `${command} ${rootOf(file.source)}/${word(file.path)}`;

  const pull = pullArguments(source);
  if (pull) roots.set(source, '"$chart"');
  const passed = helm.passCredentials ? ['--pass-credentials'] : [];
  const pulling =
    source.chart && !isOciRepository(source.repoURL)
      ? ['pull_from', source.repoURL, source.chart, source.targetRevision!, ...passed]
      : pull && ['pull_chart', ...passed, ...pull];
  const chart = pulling ? pulling.map(word).join(' ') : `chart_in_git ${rootOf(source)}/${word(source.path!)}`;
  const options = Object.entries({
    '--create-namespace': release.createNamespace,
    '--skip-crds': helm.skipCrds,
    '--skip-schema-validation': helm.skipSchemaValidation,
    '--wait': isWaitedFor,
  })
    .filter(([, isOn]) => isOn)
    .map(([flag]) => flag);
  const namespace = release.namespaceMetadata && {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: release.namespace, ...release.namespaceMetadata },
  };

  const rest = [
    ...release.valueFiles.map((file) =>
      withFile(file, '--values=', helm.ignoreMissingValueFiles ? 'values_if_present' : 'values'),
    ),
    release.values && `values ${beside(`values/${id}.yaml`, release.values)}`,
    ...release.parameters.map(({ flag, name, value }) => `option ${flag} ${word(`${name}=${value}`)}`),
    ...release.fileParameters.map(({ name, file }) =>
      withFile(file, `--set-file=${name}=`, `with_file ${word(`--set-file=${name}=`)}`),
    ),
    options.length > 0 && `option ${options.join(' ')}`,
    namespace &&
      `run cluster apply --server-side --force-conflicts -f - <${beside(`values/${id}.namespace.json`, `${JSON.stringify(namespace, null, 2)}\n`)}`,
    `mark_objects ${word(metadata.name)} ${word(metadata.namespace!)}`,
    'upgrade',
  ];
  return [...fetches, chart, ...rest.filter((step) => typeof step === 'string')];
}
