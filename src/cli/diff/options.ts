import { Action } from '../../diff/report';
import { TreeCommandOptions } from '../tree-options';

export const FORMATS = ['text', 'markdown', 'json'] as const;

/** What `--fail-on` takes. */
export type Failing = Action | 'unknown' | 'refused';

export interface DiffOptions extends TreeCommandOptions {
  /** A git ref. Either this or `baseDir` is there. */
  readonly base?: string;
  readonly baseDir?: string;
  readonly format: (typeof FORMATS)[number];
  readonly failOn?: readonly Failing[];
  readonly maxSize: number;
  readonly skip: boolean;
}
