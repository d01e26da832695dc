/** The options that several commands take. */
import * as os from 'os';
import { Option } from 'commander';
import {
  argoVersion,
  checkNames,
  commaList,
  count,
  kubernetesVersion,
  registryNames,
  repositoryFolders,
  settingValues,
} from './option-values';

export function controlOptions(): Option[] {
  const disable = new Option('--disable <checks>', 'checks or rules to switch off, split by commas; may be repeated');
  const silence = new Option('--silence <checks>', 'checks or rules whose warnings to drop, keeping their errors');
  return [disable.argParser(checkNames), silence.argParser(checkNames)];
}

export function renderOptions(): Option[] {
  const kubeVersion = new Option(
    '--kube-version <version>',
    "the destination cluster's version (default: the one that Helm was built for)",
  );
  const apiVersions = new Option('--api-versions <list>', "the cluster's other APIs, split by commas; may be repeated");
  const jobs = new Option('-j, --jobs <n>', 'how many to render at a time');
  return [
    kubeVersion.argParser(kubernetesVersion),
    apiVersions.argParser(commaList),
    ...fetchOptions(),
    jobs.argParser(count).default(os.availableParallelism() + 1),
  ];
}

export function fetchOptions(): Option[] {
  const plainHttp = new Option(
    '--plain-http-registries <hosts>',
    'the OCI registries that have no TLS, split by commas',
  );
  return [
    plainHttp.argParser(registryNames),
    new Option('--cache-dir <folder>', 'where charts are kept (default: cdk8s-argocd in $XDG_CACHE_HOME or ~/.cache)'),
  ];
}

export function toolOptions(): Option[] {
  const namespace = new Option('--argocd-namespace <name>', 'the namespace that Argo CD runs in');
  return [namespace.default('argocd'), ...helmOptions()];
}

export function helmOptions(): Option[] {
  return [
    new Option('--helm-executable <program>', 'the Helm to run').default('helm'),
    new Option('--timeout-seconds <n>', 'how long one run of a program may take').argParser(count).default(120),
  ];
}

export function treeOptions(): Option[] {
  const repo = new Option('--repo <url=folder>', 'read this repository from a folder; may be repeated');
  const setting = new Option('--setting <key=value>', 'a setting of Argo CD, such as kustomize.buildOptions');
  return [
    repo.argParser(repositoryFolders),
    new Option('--branch <name>', "the branch that the working tree stands for (default: the remote's, else main)"),
    new Option('--offline', 'fetch nothing; what is not in a folder or the cache is unknown'),
    new Option('--generator-results <file>', 'the results of generators that ask a service'),
    setting.argParser(settingValues),
    new Option('--argocd-version <version>', 'the release of Argo CD (default: 3.5)').argParser(argoVersion),
  ];
}
