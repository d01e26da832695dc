import { IConstruct } from 'constructs';
import { ArgoCheck } from '../../model/check-names';
import { DISABLED_CHECKS } from '../../synth/place';
import { oneOf, required } from '../../util/shape';
import { readArgument } from '../../util/shape-reader';

const CHECK = required(oneOf('ArgoCheck', ArgoCheck));

/** Switches checks off. */
export class ArgoChecks {
  /** Switches these checks off for everything at or beneath `scope`. */
  public static disable(scope: IConstruct, ...checks: ArgoCheck[]): void {
    const given = checks.map((check) => readArgument('ArgoChecks.disable', 'check', check, CHECK));
    DISABLED_CHECKS.add(scope, ...given);
  }

  private constructor() {}
}
