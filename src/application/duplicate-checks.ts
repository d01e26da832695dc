import { clashes } from './family';
import { ArgoCheck } from '../core/check';
import { paths, Report } from '../core/report';
import { ArgoResource } from '../core/resource';
import { Tree } from '../core/tree';
import { quote } from '../util/errors';

export function checkDuplicateNames(tree: Tree, report: Report): void {
  const resources = tree.all(ArgoResource).filter((resource) => resource._manifest);
  const identity = ({ _manifest: manifest }: ArgoResource): string => `${manifest!.kind}/${manifest!.metadata.namespace}/${manifest!.metadata.name}`;

  for (const group of clashes(resources, identity, (resource) => resource)) {
    const { kind, metadata } = group[0]._manifest!;
    report.onAll(group).error(ArgoCheck.DUPLICATE_NAME, `the ${kind} ${quote(metadata.name)} is also defined by ${paths(group.slice(1))}, and the last applied would replace the others; give each a name of its own`, ['metadata', 'name']);
  }
}
