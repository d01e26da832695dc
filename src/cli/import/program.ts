import { call, classNameOf, Code } from './code';
import { ConstructCall } from './constructs';
import { Printer } from './printer';
import { Note } from './reading';
import { Shelf } from './shelf';
import { Patch } from './trial';
import { ArgoProject } from '../../constructs/project/project';
import { Manifest } from '../../model/manifest';

/** What one object becomes. */
export interface StatementParts {
  readonly shelf: Shelf;
  readonly manifest: Manifest;
  readonly construct: ConstructCall;
  readonly patches: readonly Patch[];
  /** Whether it has a sync option that Argo CD ignores. */
  readonly hasIdleOption: boolean;
}

export interface Statement {
  /** What its variable is named after, if it comes to need one. */
  readonly stem: string;
  variable?: string;
  readonly creation: string;
  readonly followers: readonly string[];
  /** What it needs imported. */
  readonly names: ReadonlySet<string>;
}

const VARIABLE_SUFFIXES: Record<string, string> = { Application: 'App', ApplicationSet: 'Set', AppProject: 'Project' };
const MAX_IMPORT_LINE = 75;
const PATCH_COLUMN = 30;

/** The program that is being written. */
export class Program {
  private readonly shelves: Shelf[] = [];
  private readonly statements = new Set<Statement>();
  private readonly projects = new Map<string, Statement>();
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

  public add({ shelf, manifest, construct, patches, hasIdleOption }: StatementParts): Statement {
    const printer = new Printer();
    const stem = variableStemOf(manifest);
    const isProject = manifest.kind === 'AppProject';
    const variable = patches.length > 0 || hasIdleOption ? this.takeVariable(stem) : undefined;

    const args = [new Code(shelf.variable, () => undefined), construct.id, construct.props];
    const column = variable || isProject ? `const ${stem} = `.length : 0;
    const creation = printer.print(new Code(`new ${classNameOf(construct.type)}`, () => undefined, args), column);
    const followers = patches.map(({ why, code }) => {
      return `// ${why}\nApiObject.of(${variable}).addJsonPatch(${printer.print(code, PATCH_COLUMN)});\n`;
    });
    if (hasIdleOption) {
      printer.names.add('ArgoCheck').add('ArgoChecks');
      followers.push('// Argo CD ignores one of its sync options.\n');
      followers.push(`ArgoChecks.disable(${variable}, ArgoCheck.SYNC_OPTION);\n`);
    }

    const statement = { stem, variable, creation, followers, names: printer.names };
    this.statements.add(statement);
    if (isProject) this.projects.set(`${shelf.name}/${manifest.metadata.name}`, statement);
    return statement;
  }

  public remove(statement: Statement): void {
    this.statements.delete(statement);
  }

  public projectCode(shelf: Shelf, name: string): Code {
    const project = this.projects.get(`${shelf.name}/${name}`);
    if (!project || !this.statements.has(project)) return call(ArgoProject, 'fromName', name);
    project.variable ??= this.takeVariable(project.stem);
    return new Code(project.variable, () => ArgoProject.fromName(name));
  }

  public print(): string {
    const statements = [...this.statements];
    const imports = importsOf(new Set(statements.flatMap(({ names }) => [...names])));
    const charts = this.shelves.map(({ variable, name }) => `const ${variable} = new Chart(app, '${name}');\n`);
    const blocks = statements.map(({ variable, creation, followers }) => {
      const lead = variable ? `const ${variable} = ` : '';
      return `${lead}${creation};\n${followers.join('')}`;
    });
    return [imports, `const app = new App();\n${charts.join('')}`, ...blocks, 'app.synth();\n'].join('\n');
  }

  private takeVariable(stem: string): string {
    let variable = stem;
    for (let number = 2; this.takenVariables.has(variable); number++) variable = stem + number;
    this.takenVariables.add(variable);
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
