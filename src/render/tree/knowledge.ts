/** The clusters and settings of each Argo CD, as the inputs and their trees show them. */
import { destinationNamespaceOf, identityOf, Input, namespaceOf, TreeNode } from './node';
import { clusterOf, IN_CLUSTER } from '../../model/application';
import { ArgoDestination } from '../../model/fields/application';
import { isCarrier } from '../../model/fields/carriers';
import { Instance } from '../../model/instance';
import { readManifest } from '../../model/reading';
import { contentsOf, isForArgoCd, SECRET_TYPE } from '../../model/secret';
import { groupBy } from '../../util/collections';
import { JsonMap } from '../../util/json';
import { memoize } from '../../util/memoize';
import { ClusterFacts, factsOf, Surroundings } from '../sets/context';
import { isSettingsMap, settingsFrom, SettingValues } from '../settings';

/** An object that tells something of the Argo CD at a site. */
interface Clue {
  readonly object: JsonMap;
  readonly site: string;
  /** The one tree that it is for. Absent if it is for all. */
  readonly root?: Input;
}

export interface KnowledgeOptions {
  readonly instance: Instance;
  readonly settings?: SettingValues;
  /** Those that are known apart from the inputs. */
  readonly clusters?: readonly ClusterFacts[];
}

export class Knowledge {
  public readonly instance: Instance;
  private readonly clues: readonly Clue[];
  private readonly rootsWithClues: ReadonlySet<Input | undefined>;
  private readonly kept = new Map<Input | undefined, Map<string, Surroundings>>();

  /** @param inputs Those that no tree deploys. */
  constructor(
    inputs: readonly Input[],
    trees: readonly TreeNode[][],
    private readonly options: KnowledgeOptions,
  ) {
    this.instance = options.instance;
    const ownRoots = rootsOfSeparateArgoCds(trees);
    const given = inputs.filter(({ object }) => this.isClue(object)).map(({ object }) => ({ object, site: '' }));
    const deployed = trees.flat().flatMap((node) => {
      const { objects, destination: site } = node.outcome;
      const root = ownRoots.has(node.root) ? node.root : undefined;
      const telling = objects.filter((object) => this.isClue(object, destinationNamespaceOf(node)));
      return telling.map((object) => ({ object, site, root }));
    });
    this.clues = [...given, ...deployed];
    this.rootsWithClues = new Set(deployed.map(({ root }) => root));
  }

  public surroundingsAt(root: Input, site: string): Surroundings {
    const owner = this.rootsWithClues.has(root) ? root : undefined;
    const bySite = this.kept.get(owner) ?? new Map<string, Surroundings>();
    this.kept.set(owner, bySite);
    if (!bySite.has(site)) bySite.set(site, this.findSurroundings(root, site));
    return bySite.get(site)!;
  }

  /** The site that an Application at `site` deploys to. */
  public siteOf(destination: ArgoDestination, root: Input, site: string): string {
    const { clusters } = this.surroundingsAt(root, site);
    const server = destination.name && clusters.find(({ name }) => name === destination.name)?.server;
    const address = clusterOf(server ? { server } : destination);
    return address === IN_CLUSTER || address === '' ? site : address;
  }

  /** Whether each of these nodes would be told the same by the other. */
  public agreesWith(other: Knowledge, nodes: readonly TreeNode[]): boolean {
    return nodes.every(({ root, site }) => {
      return textOf(this.surroundingsAt(root, site)) === textOf(other.surroundingsAt(root, site));
    });
  }

  private findSurroundings(root: Input, site: string): Surroundings {
    const clues = this.clues.filter((clue) => clue.site === site && (clue.root ?? root) === root);
    const objects = clues.map(({ object }) => object);
    const knownBefore = site === '' ? (this.options.clusters ?? []) : [];
    return {
      instance: this.instance,
      clusters: [...knownBefore, ...objects.flatMap(clustersIn)],
      settings: settingsFrom(objects.filter(isSettingsMap), this.options.settings),
    };
  }

  private isClue(object: JsonMap, defaultNamespace?: string): boolean {
    if (!isSettingsMap(object) && !(isCarrier(object) && isForArgoCd(object))) return false;
    const { namespace } = this.instance;
    return (namespaceOf(object) || defaultNamespace || namespace) === namespace;
  }
}

const textOf = memoize((surroundings: Surroundings) => JSON.stringify(surroundings));

export const clustersIn = memoize((object: JsonMap): ClusterFacts[] => {
  if (!isCarrier(object)) return [];
  try {
    const secret = contentsOf(readManifest(object));
    return secret.labels[SECRET_TYPE] === 'cluster' ? [factsOf(secret)] : [];
  } catch {
    // The API server would refuse it, and the checks say why.
    return [];
  }
});

/** Two trees that have an Application of one name, as those of dev and prod do, are not for one Argo CD. */
function rootsOfSeparateArgoCds(trees: readonly TreeNode[][]): Set<Input> {
  const namesakes = [...groupBy(trees.flat(), identityOf).values()].filter((same) => same.length > 1);
  return new Set(namesakes.flat().map(({ root }) => root));
}
