import { ArgoCheck } from './check-names';
import { Origin } from './entry';
import { withoutCredentials } from '../util/credentials';
import { KeyPath } from '../util/json';

export type Level = 'error' | 'warning';

/** Something that is wrong. An error is for what Argo CD rejects or gets wrong, and a warning for what is risky. */
export interface Problem {
  readonly level: Level;
  readonly cause: string;
  readonly fix?: string;
  /** Where in the manifest. */
  readonly at?: KeyPath;
  /** What a slip was probably meant to be. */
  readonly meant?: string;
}

/** A problem, and whose it is. */
export interface PlacedProblem extends Problem {
  readonly origin: Origin;
  /** Others that it is about. Switching the check off for one of them drops it too. */
  readonly related?: readonly Origin[];
}

export interface Finding extends PlacedProblem {
  /** Absent where no manifest could be made or read, which cannot be switched off. */
  readonly check?: ArgoCheck;
}

export function error(at: KeyPath, cause: string, fix?: string): Problem {
  return { level: 'error', at, cause, fix };
}

export function warning(at: KeyPath, cause: string, fix?: string): Problem {
  return { level: 'warning', at, cause, fix };
}

export function isError({ level }: Problem): boolean {
  return level === 'error';
}

export function isSwitchedOn({ check, origin, related = [] }: Pick<Finding, 'check' | 'origin' | 'related'>): boolean {
  return !check || ![origin, ...related].some(({ disabledChecks }) => disabledChecks?.includes(check));
}

/** The construct's path, or the file and the line of the field that is at fault. */
export function whereIs({ origin, at = [] }: Pick<Finding, 'origin' | 'at'>): string {
  return origin.lineOf ? `${origin.file}:${origin.lineOf(at)}` : origin.name;
}

/** What users read of a finding, after where it is. */
export function explain({ cause, fix, meant, check }: Omit<Finding, 'origin'>): string {
  const advice = meant === undefined ? fix : `did you mean ${meant}?`;
  const sentence = advice ? `${cause}; ${advice}` : cause;
  return withoutCredentials(check ? `${sentence} [${check}]` : sentence);
}
