import { Construct, IConstruct } from 'constructs';
import { ArgoDefaultsProps, DEFAULTS_PROPS } from './defaults-props';
import { DEFAULTS } from './merged-defaults';
import { listOf, opaque, struct } from '../../util/shape';
import { readArgument, readProps } from '../../util/shape-reader';

const PROPS = struct<ArgoDefaultsProps>(DEFAULTS_PROPS, { metadata: 'labels and annotations' });
const SCOPES = listOf(opaque('a construct, such as an App or a Chart', Construct.isConstruct));

/** What the Applications and the sets' templates beneath some scopes share. It is a value and not a construct. */
export class ArgoDefaults {
  private readonly settings: ArgoDefaultsProps;

  constructor(props: ArgoDefaultsProps) {
    if (Construct.isConstruct(props)) {
      throw new Error('ArgoDefaults: it is not a construct; write new ArgoDefaults({ ... }).applyTo(scope)');
    }
    this.settings = readProps('ArgoDefaults', props, PROPS);
  }

  /**
   * Gives these defaults to what is at or beneath these scopes, whenever it is added.
   *
   * Maps merge key by key and lists add up. Own props win, then the nearer scope, then the later call.
   */
  public applyTo(...scopes: IConstruct[]): void {
    for (const scope of readArgument('ArgoDefaults.applyTo', 'scopes', scopes, SCOPES)) {
      DEFAULTS.add(scope, this.settings);
    }
  }
}
