import { ApiObject, App, JsonPatch } from 'cdk8s';
import { IConstruct } from 'constructs';
import { ArgoApplication } from '../application/application';
import { ArgoCheck } from '../core/check';
import { DerivedMetadata } from '../core/manifest';
import { operationOf } from '../core/patches';
import { Report } from '../core/report';
import { MetadataResolver } from '../core/resolution';
import { Tree } from '../core/tree';
import { append, getPath, groupBy } from '../util/json';

export const MANAGED_BY = 'app.kubernetes.io/managed-by';
export const RELEASE_NAME = 'meta.helm.sh/release-name';
export const RELEASE_NAMESPACE = 'meta.helm.sh/release-namespace';

export const pointerTo = (map: 'labels' | 'annotations', key: string): string =>
  `/metadata/${map}/${key.replace('/', '~1')}`;

export interface Claimant extends IConstruct {
  readonly releaseName: string;
  readonly releaseNamespace: string;
}

export const releaseOf = ({ releaseNamespace, releaseName }: Claimant): string => `${releaseNamespace}/${releaseName}`;

/** Which releases claim which scopes of one app. */
export class Marks extends MetadataResolver {
  public static of(construct: IConstruct): Marks {
    const { resolvers } = App.of(construct);
    if (!resolvers.some((resolver) => resolver instanceof Marks)) resolvers.unshift(new Marks());
    return resolvers.find((resolver) => resolver instanceof Marks)!;
  }

  public readonly claims = new Map<IConstruct, Claimant[]>();
  /** A release does not own the policy that marks its objects. */
  public readonly exempt = new Map<IConstruct, Claimant>();

  public claim(scope: IConstruct, claimant: Claimant): void {
    append(this.claims, scope, claimant);
    Tree.of(scope).add(claimant, checkMarks);
  }

  /** The nearest first. */
  public claimantsOf(construct: IConstruct): Claimant[] {
    const found: Claimant[] = [];
    for (let scope: IConstruct | undefined = construct; scope; scope = scope.node.scope) {
      found.push(...(this.claims.get(scope) ?? []));
    }
    return found.filter((claimant) => claimant !== this.exempt.get(construct));
  }

  public decorate(object: ApiObject, metadata: DerivedMetadata): void {
    const [claimant, ...others] = this.claimantsOf(object);
    if (!claimant) return;
    const { releaseName, releaseNamespace } = claimant;
    const written = `${metadata.annotations?.[RELEASE_NAMESPACE] ?? releaseNamespace}/${metadata.annotations?.[RELEASE_NAME] ?? releaseName}`;
    const rival = [...others.map(releaseOf), written].find((release) => release !== releaseOf(claimant));
    if (rival && Tree.of(object).isOn({ check: ArgoCheck.HELM_OWNERSHIP, constructs: [object, claimant] })) {
      throw new Error(
        `${claimedTwice(claimant, rival === written ? `${rival} (its own annotations)` : rival)} [${ArgoCheck.HELM_OWNERSHIP}]`,
      );
    }
    const marks = {
      labels: { [MANAGED_BY]: 'Helm' },
      annotations: { [RELEASE_NAME]: releaseName, [RELEASE_NAMESPACE]: releaseNamespace },
    };
    for (const map of ['labels', 'annotations'] as const) {
      metadata[map] = Object.assign({}, metadata[map], marks[map]);
      markAfterPatches(object, map, marks[map]);
    }
  }
}

/** cdk8s applies patches after resolvers, so one that replaces the whole map would drop the marks. */
function markAfterPatches(object: ApiObject, map: 'labels' | 'annotations', marks: Record<string, string>): void {
  const { patches } = object as unknown as { patches: JsonPatch[] };
  const last = patches
    .map(operationOf)
    .filter(({ op, path }) => op !== 'test' && (path === '/metadata' || path === `/metadata/${map}`))
    .pop();
  if (!last) return;
  if (last.op === 'remove' || (last.path === '/metadata' && !getPath(last.value, [map]))) {
    object.addJsonPatch(JsonPatch.add(`/metadata/${map}`, {}));
  }
  object.addJsonPatch(...Object.entries(marks).map(([key, value]) => JsonPatch.add(pointerTo(map, key), value)));
}

function claimedTwice(claimant: Claimant, rival: string): string {
  return `the Helm releases ${releaseOf(claimant)} (${claimant.node.path}) and ${rival} both claim it, and Helm allows one; mark it once`;
}

function checkMarks(tree: Tree, report: Report): void {
  const marks = Marks.of(tree.root);
  const objects = new Set([...marks.claims.values()].flat().map(releaseOf)).size > 1 ? tree.all(ApiObject) : [];
  // Ours report it themselves. For the others, saying it here stops the synth before any file is written.
  for (const object of objects.filter(({ apiGroup }) => apiGroup !== 'argoproj.io')) {
    const [claimant, ...others] = marks.claimantsOf(object);
    const rival = others.find((other) => releaseOf(other) !== releaseOf(claimant));
    if (rival) {
      report
        .on(object, claimant)
        .error(ArgoCheck.HELM_OWNERSHIP, claimedTwice(claimant, `${releaseOf(rival)} (${rival.node.path})`));
    }
  }
  for (const [claimant, { length }] of groupBy([...marks.claims.values()].flat(), (each) => each)) {
    if (length === 1 && claimant.node.children.length === 0) {
      report
        .on(claimant)
        .warn(ArgoCheck.HELM_OWNERSHIP, 'it marks nothing; make it the scope of the objects, or call mark(...)');
    }
  }
  for (const [claimant, applications] of groupBy(
    tree.all(ArgoApplication),
    (application) => marks.claimantsOf(application)[0],
  )) {
    if (!claimant) continue;
    const which = `${applications[0].node.path}${applications.length > 1 ? ` and ${applications.length - 1} more` : ''}`;
    report
      .onAll([claimant, ...applications])
      .warn(
        ArgoCheck.MARKED_APPLICATION,
        `it marks the Application ${which}, which does not mark what that deploys; for that, use HelmOwned.forApplication`,
      );
  }
}
