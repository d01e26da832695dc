import { isMap } from '../../util/json';
import { listOf, opaque, required, struct, text } from '../../util/shape';

/** The results of a generator that asks a service, which cannot be asked from here. */
export interface ArgoGeneratorResults {
  /** `pullRequest`, `scmProvider`, `plugin` or `clusterDecisionResource`. */
  readonly generator: string;

  /**
   * The name of the ApplicationSet.
   *
   * @default - any set
   */
  readonly set?: string;

  /**
   * Some of the generator's own settings, such as `{ github: { repo: 'web' } }`, to tell it from others of its kind.
   *
   * @default - any generator of the kind
   */
  readonly matching?: { [key: string]: any };

  /** The parameters of each result, such as `number`, `branch` and `head_sha`. */
  readonly results: { [key: string]: any }[];
}

const SERVICE_KINDS: readonly unknown[] = ['pullRequest', 'scmProvider', 'plugin', 'clusterDecisionResource'];
const MAP = opaque('a map', isMap);

export const GENERATOR_RESULTS = listOf(
  struct<ArgoGeneratorResults>({
    generator: required(opaque(`one of ${SERVICE_KINDS.join(', ')}`, (value) => SERVICE_KINDS.includes(value))),
    set: text,
    matching: MAP,
    results: required(listOf(MAP)),
  }),
);
