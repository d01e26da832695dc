import { Surroundings } from './sets/context';
import { ToolOptions, withTools } from './tools';
import { serve } from '../fetch/worker';
import { SetSpec } from '../model/fields/set';
import { Manifest } from '../model/manifest';

export interface ExpandRequest {
  readonly set: Manifest<SetSpec>;
  readonly surroundings: Surroundings;
  readonly options: ToolOptions;
}

void serve(({ set, surroundings, options }: ExpandRequest) =>
  withTools(options, ({ expander }) => expander.expand(set, surroundings)),
);
