import { constructFor } from './constructs';
import { Difference } from './meaning';
import { Program, Statement } from './program';
import { Note, readForImport } from './reading';
import { tryOut } from './trial';
import { CHECKS, LOCAL_CHECKS, runChecks } from '../../checks/list';
import { unknownField } from '../../checks/unknown-fields';
import { ArgoCheck } from '../../model/check-names';
import { Entry, Origin } from '../../model/entry';
import { Finding, isError, warning, whereIs } from '../../model/finding';
import { FileObject, findingOfFailure, originInFile } from '../../model/from-files';
import { Inventory } from '../../model/inventory';
import { getPath, JsonMap } from '../../util/json';
import { Log } from '../log';

const PLACEHOLDER = /<[A-Za-z][\w .-]*>|\$\{?[A-Z][A-Z_]+\}?/;

const CHECKS_ACROSS_OBJECTS = CHECKS.filter(({ isLocal }) => !isLocal);

/** Turns objects into the statements of a program, and keeps those that pass the checks. */
export class Importer {
  private readonly program = new Program();
  private readonly entries: Entry[] = [];
  private readonly statements = new Map<Origin, Statement>();

  constructor(private readonly log: Log) {}

  public add(input: FileObject): void {
    const origin = originInFile(input);
    let findings: Finding[];
    try {
      findings = this.addStatement(input.object, origin);
    } catch (failure) {
      findings = [findingOfFailure(failure, origin)];
    }
    for (const finding of findings) this.report(namingPlaceholder(finding, input.object));
  }

  public finish(): Program {
    for (const finding of runChecks(new Inventory(this.entries), CHECKS_ACROSS_OBJECTS)) this.report(finding);
    return this.program;
  }

  /** Gives what is wrong with the object by itself. */
  private addStatement(object: JsonMap, origin: Origin): Finding[] {
    const note: Note = (at, message) => this.log.note(whereIs({ origin, at }), message);
    const unknownFields: Difference[] = [];
    const manifest = readForImport(object, note, (at, value, known) => {
      const problem = unknownField(at, known);
      this.log.report({ ...problem, origin, cause: `${problem.cause}, so it is kept as a JSON patch` });
      unknownFields.push({ at, value });
    });

    const shelf = this.program.shelfFor(manifest, note);
    const construct = constructFor(manifest, shelf.takeIdFor(manifest), {
      note,
      project: (name) => this.program.projectCode(shelf, name),
    });
    const trial = tryOut(construct, manifest, unknownFields);
    const findings = trial.findings.map((finding) => ({ ...finding, origin }));
    if (!trial.entry) return findings;

    const { instance, manifest: written, declared } = trial.entry;
    const entry = { origin, batch: shelf, instance, manifest: written, declared };
    const ofChecks = runChecks(new Inventory([entry]), LOCAL_CHECKS);
    const idleOptions = idleSyncOptions(ofChecks);
    this.entries.push(entry);
    this.statements.set(
      origin,
      this.program.add({ shelf, manifest, construct, patches: trial.patches, hasIdleOption: idleOptions.length > 0 }),
    );

    const asWarning = ({ at, cause }: Finding): Finding => ({ ...warning(at ?? [], cause), origin });
    return [...findings, ...ofChecks.map((finding) => (idleOptions.includes(finding) ? asWarning(finding) : finding))];
  }

  private report(finding: Finding): void {
    this.log.report(finding);
    const statement = this.statements.get(finding.origin);
    if (statement && isError(finding)) this.program.remove(statement);
  }
}

/** Unknown options that are no slips of real ones. They do nothing, and have done nothing so far. */
function idleSyncOptions(findings: readonly Finding[]): Finding[] {
  const unknown = findings.filter((finding) => isError(finding) && finding.rule === ArgoCheck.UNKNOWN_SYNC_OPTION);
  return unknown.some(({ meant }) => meant !== undefined) ? [] : unknown;
}

function namingPlaceholder(finding: Finding, object: JsonMap): Finding {
  // A release that has no name of its own has the Application's.
  const fallback = finding.rule === ArgoCheck.RELEASE_NAME ? getPath(object, ['metadata', 'name']) : undefined;
  const value = getPath(object, finding.at ?? []) ?? fallback;
  const placeholder = isError(finding) && typeof value === 'string' ? PLACEHOLDER.exec(value)?.[0] : undefined;
  if (!placeholder) return finding;
  return { ...finding, cause: `the placeholder ${placeholder} must be filled in first: ${finding.cause}` };
}
