/** What a user has asked of the checks, for a scope or for one run of a command. */
import { ArgoCheck } from './check-names';
import { checkOf } from './rules';

/** A name stands for one rule, or for all the rules of a check. */
export interface Controls {
  readonly disable?: readonly ArgoCheck[];
  /** Their warnings are dropped, and their errors kept. */
  readonly silence?: readonly ArgoCheck[];
  /** Whether the remaining warnings are errors. */
  readonly strict?: boolean;
}

export function namesRule(names: readonly ArgoCheck[] | undefined, rule: ArgoCheck): boolean {
  return names !== undefined && (names.includes(rule) || names.includes(checkOf(rule)));
}
