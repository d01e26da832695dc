import { IConstruct } from 'constructs';
import type { ArgoCheck } from './check';
import { withoutCredentials } from '../util/credentials';
import { listed } from '../util/errors';
import { KeyPath } from '../util/json';

export interface Finding {
  readonly isError: boolean;
  /** Absent where nothing could be written at all, which cannot be switched off. */
  readonly check?: ArgoCheck;
  /** The first is the one that the message is about. */
  readonly constructs: readonly IConstruct[];
  readonly message: string;
  /** Where in the manifest, for the importer to give a line. */
  readonly at?: KeyPath;
}

/** Where the checks of one construct, or of one group, put what they find. */
export class Report {
  constructor(
    private readonly findings: Finding[],
    private readonly constructs: readonly IConstruct[] = [],
    private readonly sole?: ArgoCheck,
  ) {}

  public on(...constructs: IConstruct[]): Report {
    return this.onAll(constructs);
  }

  public onAll(constructs: readonly IConstruct[]): Report {
    return new Report(this.findings, constructs);
  }

  /** One that drops the findings of every other check. */
  public only(check: ArgoCheck): Report {
    return new Report(this.findings, this.constructs, check);
  }

  /** For what Argo CD would reject or get wrong. */
  public error(check: ArgoCheck, message: string, at?: KeyPath): void {
    if ((this.sole ?? check) === check) {
      this.findings.push({ isError: true, check, constructs: this.constructs, message, at });
    }
  }

  /** For what is only risky. */
  public warn(check: ArgoCheck, message: string, at?: KeyPath): void {
    if ((this.sole ?? check) === check) {
      this.findings.push({ isError: false, check, constructs: this.constructs, message, at });
    }
  }
}

export function formatFinding({ constructs, message, check }: Finding): string {
  return withoutCredentials(`${constructs[0].node.path || 'the app'}: ${message}${check ? ` [${check}]` : ''}`);
}

export function paths(constructs: readonly IConstruct[]): string {
  return listed(constructs.map((construct) => construct.node.path));
}
