import { IConstruct } from 'constructs';
import { Job } from '../util/output/writer';

/** The parts of a job that say which constructs its files come from. */
export function writtenBy(constructs: readonly IConstruct[]): Pick<Job, 'constructs' | 'hasConstruct'> {
  const { root } = constructs[0].node;
  const find = (constructPath: string): IConstruct | undefined =>
    constructPath.split('/').reduce<IConstruct | undefined>((scope, id) => scope?.node.tryFindChild(id), root);
  return {
    constructs: constructs.map(({ node }) => node.path).sort(),
    hasConstruct: (constructPath) => find(constructPath) !== undefined,
  };
}
