import { call, Code } from './code';
import { ConstructCall } from './constructs';
import { Printer } from './printer';
import { Note } from './reading';
import { Shelf } from './shelf';
import { Patch } from './trial';
import { ArgoProject } from '../../constructs/project/project';
import { Manifest } from '../../model/manifest';

export interface Statement {
  readonly shelf: Shelf;
  readonly manifest: Manifest;
  readonly construct: ConstructCall;
  readonly patches: readonly Patch[];
  /** Whether it has a sync option that Argo CD ignores. */
  readonly hasIdleOption: boolean;
}

const VARIABLE_SUFFIXES: Record<string, string> = { Application: 'App', ApplicationSet: 'Set', AppProject: 'Project' };
const MAX_IMPORT_LINE = 75;

/** The program that is being written. */
export class Program {
  private readonly shelves: Shelf[] = [];
  private readonly statements = new Set<Statement>();
  private readonly projects = new Map<string, Statement>();
  private readonly variables = new Map<Statement, string>();
  private readonly takenVariables = new Set(['app']);

  public get size(): number {
    return this.statements.size;
  }

  /** The first Chart in which the object clashes with no other. */
  public shelfFor(manifest: Manifest, note: Note): Shelf {
    let shelf = this.shelves.find((each) => each.hasRoomFor(manifest));
    if (!shelf) {
      shelf = new Shelf(this.shelves.length + 1);
      this.shelves.push(shelf);
    }
    if (shelf !== this.shelves[0]) {
      const cause = 'an earlier object has the same name or Helm release';
      note([], `${cause}, so this one goes in the Chart ${shelf.name}; do not apply both to one Argo CD`);
    }
    shelf.makeRoomFor(manifest);
    return shelf;
  }

  public add(statement: Statement): Statement {
    const { shelf, manifest } = statement;
    this.statements.add(statement);
    if (manifest.kind === 'AppProject') this.projects.set(`${shelf.name}/${manifest.metadata.name}`, statement);
    return statement;
  }

  public remove(statement: Statement): void {
    this.statements.delete(statement);
  }

  public projectCode(shelf: Shelf, name: string): Code {
    const project = this.projects.get(`${shelf.name}/${name}`);
    if (!project || !this.statements.has(project)) return call(ArgoProject, 'fromName', name);
    return new Code(this.variableOf(project), () => ArgoProject.fromName(name));
  }

  public print(): string {
    const printer = new Printer();
    const blocks = [...this.statements].map((statement) => this.printStatement(statement, printer));
    const charts = this.shelves.map(({ variable, name }) => `const ${variable} = new Chart(app, '${name}');\n`);
    const start = `const app = new App();\n${charts.join('')}`;
    return [importsOf(printer.names), start, ...blocks, 'app.synth();\n'].join('\n');
  }

  private printStatement(statement: Statement, printer: Printer): string {
    const { shelf, construct, patches, hasIdleOption } = statement;
    const needsVariable = this.variables.has(statement) || patches.length > 0 || hasIdleOption;
    const variable = needsVariable ? this.variableOf(statement) : undefined;
    const lead = variable ? `const ${variable} = ` : '';
    const scope = new Code(shelf.variable, () => undefined);
    const creation = new Code(`new ${construct.type.name}`, () => undefined, [scope, construct.id, construct.props]);

    const lines = [`${lead}${printer.print(creation, lead.length)};`];
    for (const { why, code } of patches) {
      lines.push(`// ${why}`, `ApiObject.of(${variable}).addJsonPatch(${printer.print(code, 30)});`);
    }
    if (hasIdleOption) {
      printer.names.add('ArgoCheck').add('ArgoChecks');
      lines.push('// Argo CD ignores one of its sync options.');
      lines.push(`ArgoChecks.disable(${variable}, ArgoCheck.SYNC_OPTION);`);
    }
    return `${lines.join('\n')}\n`;
  }

  private variableOf(statement: Statement): string {
    const earlier = this.variables.get(statement);
    if (earlier) return earlier;
    const stem = variableStemOf(statement.manifest);
    let variable = stem;
    for (let number = 2; this.takenVariables.has(variable); number++) variable = stem + number;
    this.takenVariables.add(variable);
    this.variables.set(statement, variable);
    return variable;
  }
}

/** It always ends in a capitalised word, so it is no keyword and none of our other names. */
function variableStemOf({ kind, metadata }: Manifest): string {
  const [first, ...others] = metadata.name.toLowerCase().match(/[a-z][a-z\d]*/g) ?? ['the'];
  const capitalised = others.slice(0, 4).map((word) => word[0].toUpperCase() + word.slice(1));
  const start = first + capitalised.join('');
  const suffix = VARIABLE_SUFFIXES[kind];
  return start.endsWith(suffix) ? start : start + suffix;
}

function importsOf(names: ReadonlySet<string>): string {
  const ofCdk8s = names.has('JsonPatch') ? 'ApiObject, App, Chart, JsonPatch' : 'App, Chart';
  const ours = [...names].filter((name) => /^(Argo|Helm)/.test(name)).sort();
  const oneLine = ours.join(', ');
  const list = oneLine.length > MAX_IMPORT_LINE ? `\n${ours.map((name) => `  ${name},\n`).join('')}` : ` ${oneLine} `;
  return `import { ${ofCdk8s} } from 'cdk8s';\nimport {${list}} from 'cdk8s-argocd';\n`;
}
