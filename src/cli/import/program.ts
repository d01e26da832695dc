import { ApiObject, App, Chart, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { call, Code, evaluate, Printer, Props, tidy } from './code';
import { asWritten, differences, dropIgnored, meaningOf, SHAPES, specsIn } from './meaning';
import { PropsContext, setProps, specProps, takeOptions } from './props';
import { unlessEmpty } from './sources';
import { ArgoApplication } from '../../application/application';
import { ArgoHelmApplication } from '../../application/helm-application';
import { ArgoProject } from '../../application/project';
import { ApplicationSpec, clusterOf, isHelmSource, sourcesOf } from '../../application/spec';
import { ArgoApplicationSet } from '../../composition/set/application-set';
import { SetSpec } from '../../composition/set/set-spec';
import { HELM_BUILT_IN } from '../../composition/set/template-checks';
import { actionsOf } from '../../composition/set/template-text';
import { ArgoCheck, ArgoChecks } from '../../core/check';
import { ObjectMetadata } from '../../core/manifest';
import { ArgoResource } from '../../core/resource';
import { valuesAt } from '../../helm/merge';
import { DataError, formatPath, quote } from '../../util/errors';
import { eachString, getPath, Json, JsonMap, KeyPath } from '../../util/json';
import { readSpec } from '../../util/shape-reader';
import { nearest } from '../../util/suggest';

export type Say = (level: 'warning' | 'note', at: KeyPath, message: string) => void;

interface Patch {
  readonly why: string;
  readonly code: Code;
}
interface Statement {
  readonly resource: ArgoResource;
  readonly code: Code;
  readonly patches: Patch[];
  variable?: string;
  hasUnknownOption?: boolean;
}

/** Objects that would clash, as those of dev and prod do, go in Charts of their own. */
interface Shelf {
  readonly chart: Chart;
  readonly code: Code;
  readonly taken: Set<string>;
  readonly projects: Map<string, Statement>;
}

type Maker = new (scope: Construct, id: string, props: never) => ArgoResource;

/** The program that is being written. Each object is really constructed, so that the checks can run on it. */
export class Program {
  public readonly app = new App();
  private readonly shelves: Shelf[] = [];
  private readonly statements = new Map<ArgoResource, Statement>();
  private readonly variables = new Set(['app']);

  public get size(): number {
    return this.statements.size;
  }

  public add(object: JsonMap, say: Say): ArgoResource {
    const kind = String(object.kind);
    const written = asWritten(object);
    refuseHelmTemplate(written);
    const unknown: { at: KeyPath; value: Json }[] = [];
    const parsed = readSpec(written, SHAPES[kind], [], (at, value, known) => {
      const resembles = nearest(String(at.at(-1)), known);
      unknown.push({ at, value });
      say(
        'warning',
        at,
        `Argo CD 3.5 has no field ${formatPath(at)}, so it is kept as a JSON patch${resembles ? `; did you mean ${quote(resembles)}?` : ''}`,
      );
    });
    const {
      metadata: { name, namespace = 'argocd', ...metadata },
      spec,
    } = tidy<{ metadata: ObjectMetadata; spec: Props }>(parsed, SHAPES[kind]);
    if (!name) throw new DataError(['metadata', 'name'], 'is missing; give one');
    const note = (at: KeyPath, message: string): void => say('note', at, message);
    dropIgnored(kind, spec, note);

    const shelf = this.shelfFor(
      [
        `${kind}/${namespace}/${name}`,
        ...(kind === 'Application' ? releasesOf(name, spec as unknown as ApplicationSpec) : []),
      ],
      note,
    );
    const isTemplate = kind === 'ApplicationSet';
    const keepsValuesField =
      isTemplate && Boolean(spec.templatePatch || spec.ignoreApplicationDifferences || specsIn(kind, spec).length > 1);
    const context: PropsContext = {
      isTemplate,
      keepsValuesField,
      note,
      project: (project) => this.projectCode(shelf, project),
    };
    const options = takeOptions(metadata, { wave: kind !== 'AppProject', others: kind === 'Application' });
    const props =
      kind === 'Application'
        ? specProps(spec as unknown as ApplicationSpec, ['spec'], context, 'application')
        : kind === 'ApplicationSet'
          ? setProps(spec as unknown as SetSpec, context)
          : spec;
    const type: Maker =
      { AppProject: ArgoProject, ApplicationSet: ArgoApplicationSet }[kind] ??
      (props.chart ? ArgoHelmApplication : ArgoApplication);

    let id = name;
    for (let n = 1; shelf.chart.node.tryFindChild(id); n++) id = `${name}-${kind.toLowerCase()}${n > 1 ? `-${n}` : ''}`;
    const own = unlessEmpty({
      name: id === name ? undefined : name,
      namespace: namespace === 'argocd' ? undefined : namespace,
      ...metadata,
    });
    const code = new Code(`new ${type.name}`, (...args: ConstructorParameters<Maker>) => new type(...args), [
      shelf.code,
      id,
      { metadata: own, ...props, ...options },
    ]);
    const statement: Statement = { resource: evaluate(code), code, patches: [] };
    this.statements.set(statement.resource, statement);
    if (kind === 'AppProject') shelf.projects.set(name, statement);

    const ours = statement.resource._manifest as unknown as JsonMap | undefined;
    if (ours) {
      const wanted = meaningOf(kind, { ...written, metadata: { ...(written.metadata as JsonMap), namespace } });
      for (const { at, value } of differences(wanted, meaningOf(kind, ours))) {
        this.patch(statement, at, value, 'No prop writes this as the manifest had it.');
      }
      for (const { at, value } of unknown) {
        this.patch(statement, at, value, 'Argo CD 3.5 has no such field. Check whether it does anything.');
      }
    }
    // An option that is no slip of a real one does nothing, and has done nothing so far.
    const idle = statement.resource._findings.filter(
      ({ isError, check }) => isError && check === ArgoCheck.SYNC_OPTION,
    );
    if (idle.length > 0 && !idle.some(({ message }) => message.includes('did you mean'))) {
      for (const { at = [], message } of idle) say('warning', at, message.replace(/;.*/, ''));
      ArgoChecks.disable(statement.resource, ArgoCheck.SYNC_OPTION);
      statement.hasUnknownOption = true;
    }
    return statement.resource;
  }

  public remove(resource: ArgoResource): void {
    this.statements.delete(resource);
  }

  public print(): string {
    const printer = new Printer();
    const blocks = [...this.statements.values()].map((statement) => {
      const variable =
        statement.variable ??
        (statement.patches.length > 0 || statement.hasUnknownOption ? this.variableOf(statement) : undefined);
      const lead = variable ? `const ${variable} = ` : '';
      const patches = statement.patches.map(
        ({ why, code }) => `// ${why}\nApiObject.of(${variable}).addJsonPatch(${printer.print(code, '', 30)});\n`,
      );
      if (statement.hasUnknownOption) {
        printer.names.add('ArgoCheck').add('ArgoChecks');
        patches.push(
          `// Argo CD ignores one of its sync options.\nArgoChecks.disable(${variable}, ArgoCheck.SYNC_OPTION);\n`,
        );
      }
      return `${lead}${printer.print(statement.code, '', lead.length)};\n${patches.join('')}`;
    });
    const ours = [...printer.names].filter((name) => /^(Argo|Helm)/.test(name)).sort();
    const list =
      ours.join(', ').length > 75 ? `\n${ours.map((name) => `  ${name},\n`).join('')}` : ` ${ours.join(', ')} `;
    return [
      `import { ${printer.names.has('JsonPatch') ? 'ApiObject, App, Chart, JsonPatch' : 'App, Chart'} } from 'cdk8s';\nimport {${list}} from 'cdk8s-argocd';\n`,
      `const app = new App();\n${this.shelves.map(({ chart, code }) => `const ${code.text} = new Chart(app, '${chart.node.id}');\n`).join('')}`,
      ...blocks,
      'app.synth();\n',
    ].join('\n');
  }

  private shelfFor(keys: readonly string[], note: (at: KeyPath, message: string) => void): Shelf {
    let shelf = this.shelves.find(({ taken }) => !keys.some((key) => taken.has(key)));
    if (!shelf) {
      const suffix = this.shelves.length > 0 ? this.shelves.length + 1 : '';
      const chart = new Chart(this.app, suffix ? `apps-${suffix}` : 'apps');
      this.shelves.push(
        (shelf = { chart, code: new Code(`chart${suffix}`, () => chart), taken: new Set(), projects: new Map() }),
      );
    }
    if (shelf !== this.shelves[0]) {
      note(
        [],
        `an earlier object has the same name or Helm release, so this one goes in the Chart ${shelf.chart.node.id}; do not apply both to one Argo CD`,
      );
    }
    for (const key of keys) shelf.taken.add(key);
    return shelf;
  }

  private projectCode({ projects }: Shelf, name: string): Code {
    const project = projects.get(name);
    if (!project || !this.statements.has(project.resource)) return call(ArgoProject, 'fromName', name);
    return new Code(this.variableOf(project), () => project.resource);
  }

  /** It always ends in a capitalised word, so it is no keyword and none of our other names. */
  private variableOf(statement: Statement): string {
    if (statement.variable) return statement.variable;
    const words = statement.resource.name.toLowerCase().match(/[a-z][a-z\d]*/g) ?? ['the'];
    const start = words
      .slice(0, 5)
      .map((word, i) => (i > 0 ? word[0].toUpperCase() + word.slice(1) : word))
      .join('');
    const suffix = { AppProject: 'Project', ApplicationSet: 'Set' }[statement.resource._kind] ?? 'App';
    const stem = start.endsWith(suffix) ? start : start + suffix;
    let variable = stem;
    for (let n = 2; this.variables.has(variable); n++) variable = stem + n;
    this.variables.add(variable);
    return (statement.variable = variable);
  }

  private patch({ resource, patches }: Statement, at: KeyPath, value: Json | undefined, why: string): void {
    const manifest = resource._manifest as unknown as JsonMap | undefined;
    if (!manifest) return;
    // A parent that held only defaults was not written.
    let depth = at.length;
    while (depth > 1 && getPath(manifest, at.slice(0, depth - 1)) === undefined) depth--;
    const pointer = at
      .slice(0, depth)
      .map((key) => `/${String(key).replace(/~/g, '~0').replace(/\//g, '~1')}`)
      .join('');
    const isThere = getPath(manifest, at.slice(0, depth)) !== undefined;
    const code =
      value === undefined
        ? call(JsonPatch, 'remove', pointer)
        : call(JsonPatch, isThere ? 'replace' : 'add', pointer, valuesAt(at.slice(depth), value));
    patches.push({ why, code });
    ApiObject.of(resource).addJsonPatch(evaluate<JsonPatch>(code));
  }
}

function releasesOf(name: string, spec: ApplicationSpec): string[] {
  return sourcesOf(spec)
    .filter(({ source }) => isHelmSource(source))
    .map(({ source }) =>
      JSON.stringify([clusterOf(spec.destination), spec.destination.namespace, source.helm?.releaseName ?? name]),
    );
}

/** A chart's template can be valid YAML. Inside a source's own Helm settings, such text may be meant for the deployed chart. */
function refuseHelmTemplate(object: JsonMap): void {
  eachString(object, (text, path) => {
    if (
      !text.includes('{{') ||
      path.some((key) => ['helm', 'plugin', 'patches', 'templatePatch', 'elements', 'values'].includes(String(key)))
    ) {
      return;
    }
    const action = actionsOf(text).actions.find((each) => HELM_BUILT_IN.test(each));
    if (action) {
      throw new DataError(
        path,
        `holds ${quote(`{{ ${action} }}`)}, so this is a Helm template; import the output of "helm template"`,
      );
    }
  });
}
