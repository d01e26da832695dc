import { ArgoCheck } from '../../model/check-names';

/** How bad a finding is. */
export enum ArgoFindingLevel {
  /** It stops the synth. */
  ERROR = 'error',
  /** It is printed, and the synth goes on. */
  WARNING = 'warning',
}

/** Something that a check has found. */
export interface ArgoFinding {
  /** Whether it stops the synth. */
  readonly level: ArgoFindingLevel;

  /**
   * The check that has found it.
   *
   * @default - no manifest could be made, which cannot be switched off
   */
  readonly check?: ArgoCheck;

  /**
   * The narrowest name that switches it off: one rule of the check, or the check itself.
   *
   * @default - no manifest could be made
   */
  readonly rule?: ArgoCheck;

  /** The construct's path. */
  readonly path: string;

  /**
   * Where in the manifest, such as `spec.source.path`.
   *
   * @default - it is about the whole object
   */
  readonly field?: string;

  /** What is wrong. */
  readonly cause: string;

  /**
   * What to do about it.
   *
   * @default - the cause says it all
   */
  readonly fix?: string;

  /** What synth prints after the construct's path. */
  readonly message: string;
}
