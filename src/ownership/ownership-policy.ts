import { ApiObject, Chart, JsonPatch, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import type { HelmOwnedApplicationOptions, HelmOwnedProps } from './helm-owned';
import { Claimant, MANAGED_BY, Marks, pointerTo, releaseOf } from './marks';
import { policySpec } from './policy';
import { SYNC_WAVE } from '../application/annotations';
import { APPLICATION, ArgoApplication, IArgoApplication } from '../application/application';
import { hopOf, routeTo } from '../application/family';
import { ApplicationSpec, clusterOf, SourceSpec, sourcesOf } from '../application/spec';
import { trackedName } from '../application/spec-checks';
import { waveBefore } from '../application/waves';
import { ArgoCheck } from '../core/check';
import { instanceOf } from '../core/instance';
import { Manifest } from '../core/manifest';
import { objectNameProblem } from '../core/names';
import { Report } from '../core/report';
import { Tree } from '../core/tree';
import { isBefore, parseVersion } from '../core/version';
import { quote, within } from '../util/errors';
import { groupBy } from '../util/json';
import { required, struct, text, texts } from '../util/shape';
import { readArgument } from '../util/shape-reader';

interface PolicyProps {
  readonly application: ArgoApplication;
  readonly apiVersion: string;
  readonly crdNames: string[];
}

const OPTIONS = required(struct<HelmOwnedApplicationOptions>({ kubernetesVersion: required(text), crdNames: texts }));

// A chart may give the label another value, and the Application would then stay OutOfSync.
const IGNORE_MANAGED_BY = { group: '*', kind: '*', jsonPointers: [pointerTo('labels', MANAGED_BY)] };

export function readPolicyArguments(
  where: string,
  given: IArgoApplication,
  options: HelmOwnedApplicationOptions,
): PolicyProps {
  const application = readArgument(where, 'application', given, required(APPLICATION)) as ArgoApplication;
  const { kubernetesVersion, crdNames = [] } = readArgument(where, 'options', options, OPTIONS);
  return within(where, () => {
    const version = parseVersion(kubernetesVersion);
    if (!version) throw new Error(`kubernetesVersion ${quote(kubernetesVersion)} must be a version such as "1.36"`);
    if (isBefore(version, '1.34')) {
      throw new Error(
        `the ownership policy needs Kubernetes 1.34, and the cluster is ${kubernetesVersion}; upgrade with the script of HelmBootstrap, or render the chart with cdk8s's Helm and mark the result with HelmOwned`,
      );
    }
    const badName = crdNames.map((name) => objectNameProblem(name, 'CRD name')).find(Boolean);
    if (badName) throw new Error(`${badName}; write it as "widgets.example.com"`);
    releaseOfApplication(application);
    return {
      application,
      crdNames,
      apiVersion: `admissionregistration.k8s.io/${isBefore(version, '1.36') ? 'v1beta1' : 'v1'}`,
    };
  });
}

export function releaseOfApplication(application: ArgoApplication): HelmOwnedProps {
  const { sources = [], destination } = application._options;
  const deployed = sources.map(({ _spec }) => _spec).filter(mayBeChart);
  const charts = deployed.length > 1 ? deployed.filter(({ helm }) => helm) : deployed;
  if (charts.length !== 1) {
    throw new Error(
      `${application.node.path} has ${charts.length} Helm sources, but the objects of an Application can be marked for just one release; give each chart an Application`,
    );
  }
  const { resolution } = application._context();
  const releaseNamespace = resolution.one(charts[0].helm?.namespace ?? destination?.namespace, []);
  if (!releaseNamespace) {
    throw new Error(`${application.node.path} names no namespace for its release; set destination.namespace`);
  }
  return { releaseName: resolution.one(charts[0].helm?.releaseName ?? application.name, []), releaseNamespace };
}

function mayBeChart({ chart, path, directory, kustomize, plugin }: SourceSpec): boolean {
  return Boolean(chart || path) && !(directory || kustomize || plugin);
}

/** The admission policy and its binding. */
export class OwnershipPolicy extends Construct {
  public readonly application: ArgoApplication;

  constructor(
    public readonly owner: Claimant & Construct,
    { application, apiVersion, crdNames }: PolicyProps,
  ) {
    super(owner, 'Policy');
    this.application = application;
    const { releaseName, releaseNamespace } = owner;
    const name = `helm-owned.${releaseNamespace}.${releaseName}`;
    const annotations = { [SYNC_WAVE]: Lazy.any({ produce: () => waveBefore(this, [application])?.toString() }) };
    const specs = {
      MutatingAdmissionPolicy: Lazy.any({
        produce: () => {
          const instance = instanceOf(application);
          return policySpec({
            trackedName: trackedName(application._output().metadata, instance),
            instance,
            releaseName,
            releaseNamespace,
            crdNames,
          });
        },
      }),
      MutatingAdmissionPolicyBinding: { policyName: name },
    };
    for (const [kind, spec] of Object.entries(specs)) {
      const object = new ApiObject(this, kind, { apiVersion, kind, metadata: { name, annotations }, spec });
      if (object.chart.namespace) object.addJsonPatch(JsonPatch.remove('/metadata/namespace'));
      Marks.of(this).exempt.set(object, owner);
    }
    application._ignoreDifference(IGNORE_MANAGED_BY);
    Tree.of(this).add(this, checkPolicies);
  }
}

function checkPolicies(tree: Tree, report: Report): void {
  const policies = tree.all(OwnershipPolicy).filter(({ application }) => application._manifest);
  for (const policy of policies) {
    checkPolicy(policy, policy.application._manifest!, report.on(policy.owner, policy.application));
  }

  for (const inChart of groupBy(policies, (policy) => Chart.of(policy)).values()) {
    const clusterFor = ({ application }: OwnershipPolicy): string => clusterOf(application._manifest!.spec.destination);
    const [first] = inChart;
    const other = inChart.find((policy) => clusterFor(policy) !== clusterFor(first));
    if (other) {
      report
        .on(other.owner, first.owner)
        .error(
          ArgoCheck.HELM_OWNERSHIP,
          `its policy is for the cluster ${quote(clusterFor(other))} and that of ${first.owner.node.path} for ${quote(clusterFor(first))}, but a Chart goes to one cluster; give each cluster a Chart`,
        );
      continue;
    }
    for (const [release, [one, two]] of groupBy(inChart, ({ owner }) => releaseOf(owner))) {
      if (two) {
        report
          .on(two.owner, one.owner)
          .error(
            ArgoCheck.HELM_OWNERSHIP,
            `${one.owner.node.path} has a policy for the release ${release} already; keep one`,
          );
      }
    }
  }
}

function checkPolicy(policy: OwnershipPolicy, { metadata, spec }: Manifest<ApplicationSpec>, report: Report): void {
  const { application, owner } = policy;
  const deployed = sourcesOf(spec)
    .map(({ source }) => source)
    .filter(({ chart, path }) => chart || path);
  const releases = deployed.map(
    ({ helm }) => `${helm?.namespace ?? spec.destination.namespace}/${helm?.releaseName ?? metadata.name}`,
  );
  if (!releases.includes(releaseOf(owner))) {
    report.error(
      ArgoCheck.HELM_OWNERSHIP,
      `it marks objects for the release ${releaseOf(owner)}, but ${application.node.path} has changed since and deploys ${releases[0]}; set releaseName and destination in its props`,
    );
  }
  if (deployed.length > 1) {
    report.warn(
      ArgoCheck.HELM_OWNERSHIP,
      `${application.node.path} has other sources beside its chart, and their objects are marked too; move them to an Application of their own`,
    );
  }
  const [mine, theirs] = [routeTo(policy), routeTo(application)];
  if (mine.root === theirs.root && String(mine.hops) !== String([...hopOf(application), ...theirs.hops])) {
    report.error(
      ArgoCheck.HELM_OWNERSHIP,
      `its parent does not deploy it to the cluster that ${application.node.path} deploys to, where the policy belongs; put it in a Chart that goes there`,
    );
  }
}
