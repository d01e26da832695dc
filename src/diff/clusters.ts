/** One name for each cluster, which is the same on both sides. */
import { idOf, identityIn } from './identity';
import { IN_CLUSTER } from '../model/application';
import { clustersIn } from '../render/tree/knowledge';
import { identityOf, Input, TreeNode } from '../render/tree/node';
import { Forest } from '../render/tree/roots';
import { groupBy, unique } from '../util/collections';

export class Clusters {
  private readonly serversByName = new Map<string, string>();
  /** The input files that are for an Argo CD of their own. */
  private readonly separateFiles: ReadonlySet<string>;

  constructor(forests: readonly Forest<Input>[]) {
    this.separateFiles = new Set(forests.flatMap(filesThatClash));
    // A cluster whose Secret is on one side only is the same cluster on the other.
    for (const { looseInputs, trees } of forests) {
      const objects = [
        ...looseInputs.map(({ object }) => object),
        ...trees.flat().flatMap(({ outcome }) => outcome.objects),
      ];
      for (const { name, server } of objects.flatMap(clustersIn)) {
        if (name && server) this.serversByName.set(name, server.replace(/\/+$/, ''));
      }
    }
  }

  /** The cluster that an input is applied to. */
  public homeOf(input: Input): string {
    return this.separateFiles.has(fileOf(input)) ? `in-cluster of ${fileOf(input)}` : IN_CLUSTER;
  }

  /** The cluster that holds an Application or a set. */
  public siteOf(node: TreeNode): string {
    return node.parent ? this.destinationOf(node.parent) : this.homeOf(node.root);
  }

  public destinationOf(node: TreeNode): string {
    const { destination } = node.outcome;
    const address = this.serversByName.get(destination) ?? destination;
    return destination === node.site || address === IN_CLUSTER ? this.siteOf(node) : address;
  }
}

/** Files that give one object, as those of dev and prod do, are not for one cluster. */
function filesThatClash({ trees, looseInputs }: Forest<Input>): string[] {
  const atHome = trees.flat().filter(({ site }) => site === '');
  const ofNodes = [...groupBy(atHome, identityOf).values()].map((nodes) => nodes.map(({ root }) => root));
  const ofInputs = groupBy(looseInputs, ({ object }) => idOf(identityIn('', object))).values();
  const files = [...ofNodes, ...ofInputs].map((inputs) => unique(inputs.map(fileOf)));
  return files.filter((group) => group.length > 1).flat();
}

/** Without cdk8s's number prefix, which changes when a Chart is added. */
export function fileOf({ origin }: Input): string {
  return origin.file!.replace(/(?<=^|\/)\d{4}-/g, '');
}
