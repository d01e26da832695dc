import { ACTIONS } from '../../diff/report';
import { TreeCommandOptions } from '../tree-options';

export const FORMATS = ['text', 'markdown', 'json'] as const;

/** What `--fail-on` takes. */
export const FAILING = [...ACTIONS, 'unknown', 'refused'] as const;
export type Failing = (typeof FAILING)[number];

export interface DiffOptions extends TreeCommandOptions {
  /** A git ref. Either this or `baseDir` is there. */
  readonly base?: string;
  readonly baseDir?: string;
  readonly format: (typeof FORMATS)[number];
  readonly failOn?: readonly Failing[];
  readonly maxSize: number;
  readonly skip: boolean;
}
