/** From one input down to all that it deploys. */
import { Knowledge } from './knowledge';
import {
  destinationNamespaceOf,
  hasChildren,
  identityOf,
  Input,
  lineageOf,
  Outcome,
  trackedNameOf,
  TreeNode,
} from './node';
import { ApplicationSpec } from '../../model/fields/application';
import { SetSpec } from '../../model/fields/set';
import { Instance } from '../../model/instance';
import { Manifest } from '../../model/manifest';
import { readNamedManifest } from '../../model/reading';
import { JsonMap } from '../../util/json';
import { MAX_TREE_DEPTH, MAX_TREE_SIZE } from '../../util/limits';
import { asDeployed } from '../deployed';
import { Renderer } from '../renderer';
import { ClusterFacts } from '../sets/context';
import { Expander } from '../sets/expander';

/** A node that is not rendered yet. */
type Seed<I extends Input> = Omit<TreeNode<I>, 'manifest' | 'outcome'>;

export interface WalkTools {
  readonly renderer: Pick<Renderer, 'render'>;
  readonly expander: Expander;
}

const NOTHING = { objects: [], problems: [], unknown: [] };

export class Walk<I extends Input> {
  private readonly instance: Instance;

  constructor(
    private readonly tools: WalkTools,
    private readonly knowledge: Knowledge,
  ) {
    this.instance = knowledge.instance;
  }

  /** Each node comes after its parent. One that is reached again, as in a loop, is not followed again. */
  public async from(root: I): Promise<TreeNode<I>[]> {
    let level = [this.seedOf(root.object, { root, site: '' })];
    const seen = new Set(level.map(identityOf));
    const nodes: TreeNode<I>[] = [];
    while (level.length > 0) {
      const grown = await Promise.all(level.map((seed) => this.grow(seed)));
      level = [];
      for (const node of grown) {
        const children = this.seedsIn(node).filter((child) => !seen.has(identityOf(child)));
        const limit = children.length > 0 && limitPassedBy(node, seen.size + children.length);
        nodes.push(limit ? { ...node, outcome: { ...node.outcome, objects: [], failure: new Error(limit) } } : node);
        for (const child of limit ? [] : children) {
          seen.add(identityOf(child));
          level.push(child);
        }
      }
    }
    return nodes;
  }

  /** @param clusters In place of those that are known. */
  public async grow(seed: Seed<I>, clusters?: readonly ClusterFacts[]): Promise<TreeNode<I>> {
    let manifest: Manifest | undefined;
    try {
      manifest = readNamedManifest(seed.object);
      return { ...seed, manifest, outcome: await this.outcomeOf(seed, manifest, clusters) };
    } catch (failure) {
      return { ...seed, manifest, outcome: { ...NOTHING, destination: seed.site, failure } };
    }
  }

  private seedsIn(parent: TreeNode<I>): Seed<I>[] {
    const { root, outcome } = parent;
    const children = asDeployed(outcome.objects.filter(hasChildren), destinationNamespaceOf(parent));
    return children.map((object) => this.seedOf(object, { root, parent, site: outcome.destination }));
  }

  private seedOf(object: JsonMap, place: Pick<Seed<I>, 'root' | 'parent' | 'site'>): Seed<I> {
    return { ...place, object, name: trackedNameOf(object, this.instance) };
  }

  private async outcomeOf(
    { root, site, name }: Seed<I>,
    manifest: Manifest,
    clusters?: readonly ClusterFacts[],
  ): Promise<Outcome> {
    const known = this.knowledge.surroundingsAt(root, site);
    const surroundings = clusters ? { ...known, clusters } : known;
    if (manifest.kind === 'ApplicationSet') {
      const expansion = await this.tools.expander.expand(manifest as Manifest<SetSpec>, surroundings);
      return { ...expansion, objects: expansion.applications as unknown as JsonMap[], destination: site };
    }
    const application = manifest as Manifest<ApplicationSpec>;
    const { settings } = surroundings;
    const rendering = await this.tools.renderer.render({ manifest: application, trackedName: name, settings });
    return { ...rendering, destination: this.knowledge.siteOf(application.spec.destination, root, site) };
  }
}

function limitPassedBy(parent: TreeNode, size: number): string | undefined {
  if (lineageOf(parent).length >= MAX_TREE_DEPTH) {
    return `it deploys Applications more than ${MAX_TREE_DEPTH} levels deep, which is the limit`;
  }
  const limit = MAX_TREE_SIZE.toLocaleString('en-US');
  return size > MAX_TREE_SIZE ? `it takes its tree past ${limit} Applications, which is the limit` : undefined;
}
