import { ArgoApplication } from '../application/application';
import {
  BuildContext,
  FileReference,
  fileReference,
  inlineValues,
  isGlob,
  SetArgument,
  setArguments,
} from '../application/helm-inputs';
import {
  ApplicationSpec,
  clusterOf,
  createsNamespace,
  HelmSpec,
  isHelmSource,
  SourceSpec,
  sourcesOf,
} from '../application/spec';
import { trackedName } from '../application/spec-checks';
import { ArgoNamespaceMetadata } from '../application/sync-policy';
import { sortByDependencies, writtenWave } from '../application/waves';
import { instanceOf } from '../core/instance';
import { Manifest, ObjectMetadata } from '../core/manifest';
import { namespaceProblem, releaseNameProblem } from '../core/names';
import { paths } from '../core/report';
import { gitRevisionProblem } from '../fetch/revision';
import { isExactVersion } from '../helm/chart';
import { quote, within } from '../util/errors';
import { groupBy } from '../util/json';

/** One Helm release, as Argo CD would render it. */
export interface Release {
  readonly application: ArgoApplication;
  readonly metadata: ObjectMetadata;
  /** Unique on a cluster, and safe in a file name, a shell function's name and a Terraform address. */
  readonly id: string;
  readonly name: string;
  readonly namespace: string;
  readonly cluster: string;
  readonly wave: number;
  readonly createNamespace: boolean;
  readonly namespaceMetadata?: ArgoNamespaceMetadata;
  readonly source: SourceSpec;
  readonly helm: HelmSpec;
  readonly valueFiles: FileReference[];
  readonly values?: string;
  readonly parameters: SetArgument[];
  readonly fileParameters: { readonly name: string; readonly file: FileReference }[];
}

/** The Applications' releases, each after all that it waits for. */
export function releasesOf(applications: readonly ArgoApplication[]): Release[] {
  const {
    order,
    cycles: [cycle],
  } = sortByDependencies(applications);
  if (cycle) throw new Error(`${cycle[0].node.path}: dependsOn makes a cycle through ${paths(cycle)}; remove one edge`);
  const given = new Set(applications);
  for (const { node } of order.filter((application) => !given.has(application))) {
    console.warn(
      `Warning: ${node.path}: a release of a HelmBootstrap depends on it, but it is not among them; install it first, or add it`,
    );
  }
  const releases = order
    .filter((application) => given.has(application))
    .flatMap((application) => within(application.node.path, () => releasesIn(application)));

  for (const [first, second] of groupBy(releases, ({ id }) => id).values()) {
    if (second && second.cluster === first.cluster) {
      throw new Error(
        `${second.application.node.path}: ${first.application.node.path} has the release ${first.namespace}/${first.name} too; set releaseName`,
      );
    }
  }
  const other = releases.find(({ cluster }) => cluster !== releases[0].cluster);
  if (other) {
    throw new Error(
      `${other.application.node.path}: it goes to the cluster ${quote(other.cluster)} and ${releases[0].application.node.path} to ${quote(releases[0].cluster)}; give each cluster a HelmBootstrap`,
    );
  }
  releases.sort((a, b) => a.wave - b.wave);
  releases.forEach(({ application, wave }) => {
    const later = releases.find((release) => application._dependsOn.has(release.application) && release.wave >= wave);
    if (later) {
      throw new Error(
        `${application.node.path}: it depends on ${later.application.node.path}, but its sync wave is not after that one's; raise syncWave, or leave it out`,
      );
    }
  });
  return releases;
}

function releasesIn(application: ArgoApplication): Release[] {
  const { metadata, spec } = application._output() as Manifest<ApplicationSpec>;
  if (spec.sourceHydrator) throw new Error('Helm cannot follow a sourceHydrator; leave this Application out');
  const all = sourcesOf(spec).map(({ source }) => source);
  const { namespace } = spec.destination;
  if (!namespace) {
    throw new Error('it names no namespace, and Helm would take that of the kubeconfig; set destination.namespace');
  }
  all.forEach(checkRevision);

  return all
    .filter(({ chart, path }) => chart || path)
    .map((source) => {
      const isHelm =
        isHelmSource(source) ||
        application._options.sources!.some(({ _inputs, _spec }) => _inputs && _spec.path === source.path);
      if (!isHelm) {
        throw new Error(
          `the source ${quote(source.path ?? source.chart!)} is not a Helm source, so Helm cannot install it; use ArgoSource.helm, or move it to another Application`,
        );
      }
      const { helm = {}, chart, targetRevision = '' } = source;
      const name = helm.releaseName || metadata.name;
      const problem = releaseNameProblem(name) ?? namespaceProblem(namespace) ?? unfaithful(helm, namespace);
      if (problem) throw new Error(problem);

      const isPinned = chart ? isExactVersion(targetRevision) : /^[\da-f]{40}$/.test(targetRevision);
      const revision = isPinned ? targetRevision : undefined;
      const context: BuildContext = {
        trackedName: trackedName(metadata, instanceOf(application)),
        spec,
        source,
        revision,
      };
      const fileOf = (file: string): FileReference => {
        if (isGlob(file) && !file.includes('://')) {
          throw new Error(`the value file ${quote(file)} is a glob, which Helm does not expand; name each file`);
        }
        return fileReference(file, context);
      };
      const createNamespace = createsNamespace(spec);
      return {
        application,
        metadata,
        id: `${namespace}_${name.replace(/\./g, '_')}`.replace(/^\d/, '_$&'),
        name,
        namespace,
        cluster: clusterOf(spec.destination),
        wave: writtenWave({ metadata }),
        createNamespace,
        namespaceMetadata: createNamespace ? spec.syncPolicy?.managedNamespaceMetadata : undefined,
        source,
        helm,
        valueFiles: (helm.valueFiles ?? []).map(fileOf),
        values: inlineValues(helm),
        parameters: setArguments(context),
        fileParameters: (helm.fileParameters ?? []).map((parameter) => ({
          name: parameter.name,
          file: fileOf(parameter.path),
        })),
      };
    });
}

function unfaithful(helm: HelmSpec, namespace: string): string | undefined {
  if (helm.kubeVersion || helm.apiVersions?.length) {
    return "Helm installs with the cluster's own versions, and cannot take kubeVersion or apiVersions; remove them";
  }
  if (helm.namespace && helm.namespace !== namespace) {
    return 'Helm cannot put objects in one namespace and tell the chart of another; remove releaseNamespace';
  }
  return helm.version && helm.version !== 'v3' && helm.version !== 'v4'
    ? `helmVersion ${quote(helm.version)} is neither Helm 3 nor 4; remove it`
    : undefined;
}

function checkRevision({ repoURL, chart, path, targetRevision = '', tagPrefix }: SourceSpec): void {
  if (chart) return;
  if (repoURL.startsWith('oci://')) {
    if (path !== '.' || targetRevision.includes(':')) {
      throw new Error(
        `Helm pulls only a whole chart by its version, and ${quote(repoURL)} names a folder or a digest; use HelmChart.fromOci`,
      );
    }
    return;
  }
  const problem = gitRevisionProblem(targetRevision, tagPrefix);
  if (problem) throw new Error(problem);
}
