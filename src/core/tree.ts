import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import type { ArgoCheck } from './check';
import { Finding, formatFinding, Report } from './report';
import { append } from '../util/json';

/** Adds what it finds. It runs again only after the tree has changed. */
export type TreeCheck = (tree: Tree, report: Report, findings: Finding[]) => void;

const MAX_ERRORS = 200;

const trees = new WeakMap<IConstruct, Tree>();

/**
 * What we know of one cdk8s app, and the runner of its checks.
 *
 * cdk8s validates the whole app once per Chart, so every result is kept until something changes.
 */
export class Tree {
  public static of(construct: IConstruct): Tree {
    let root = construct;
    while (root.node.scope) root = root.node.scope;
    if (!trees.has(root)) trees.set(root, new Tree(root));
    return trees.get(root)!;
  }

  /** Goes up with every change that we can see. */
  public revision = 0;

  private memos = new Map<unknown, unknown>();
  private readonly checks = new Set<TreeCheck>();
  private readonly disabled = new Map<IConstruct, ArgoCheck[]>();
  private readonly said = new Set<string>();
  private readonly hooked = new Set<IConstruct>();
  private constructCount = 0;
  private errors = new Map<IConstruct, string[]>();
  private checkedAt = -1;

  private constructor(public readonly root: IConstruct) {
    // The root is validated first, so the Charts' hooks find the results ready.
    root.node.addValidation({ validate: () => this.validate() });
  }

  public touch(): void {
    this.revision++;
    if (this.memos.size > 0) this.memos = new Map();
  }

  /** Runs the checks again at the next validation, over the manifests as they stand. */
  public recheck(): void {
    this.checkedAt = -1;
  }

  /** The result of `compute`, which is kept until the next change. */
  public memo<T>(compute: (tree: Tree) => T): T {
    if (!this.memos.has(compute)) this.memos.set(compute, compute(this));
    return this.memos.get(compute) as T;
  }

  public all<T extends IConstruct>(type: Function & { prototype: T }): T[] {
    if (!this.memos.has(type)) {
      this.memos.set(
        type,
        this.memo(findAll).filter((construct) => construct instanceof type),
      );
    }
    return this.memos.get(type) as T[];
  }

  /** Notes a new construct of ours, with the checks that its presence calls for. */
  public add(construct: IConstruct, ...checks: TreeCheck[]): void {
    this.touch();
    for (const check of checks) this.checks.add(check);
    const chart = nearestChart(construct);
    if (!chart || this.hooked.has(chart)) return;
    this.hooked.add(chart);
    chart.node.addValidation({ validate: () => this.errors.get(chart) ?? [] });
  }

  public disable(scope: IConstruct, check: ArgoCheck): void {
    append(this.disabled, scope, check);
    this.touch();
  }

  /** Everything that the checks find and that is not switched off. */
  public findings(): Finding[] {
    const findings: Finding[] = [];
    for (const check of this.checks) check(this, new Report(findings), findings);
    return findings.filter((finding) => this.isOn(finding));
  }

  /** Prints each new warning, and gives back the errors. */
  public announce(findings: readonly Finding[]): Finding[] {
    const on = findings.filter((finding) => this.isOn(finding));
    for (const warning of on.filter((finding) => !finding.isError).map(formatFinding)) {
      if (!this.said.has(warning)) console.warn(`Warning: ${warning}`);
      this.said.add(warning);
    }
    return on.filter((finding) => finding.isError);
  }

  public isOn({ check, constructs }: Pick<Finding, 'check' | 'constructs'>): boolean {
    if (!check || this.disabled.size === 0) return true;
    return !constructs.some((construct) =>
      construct.node.scopes.some((scope) => this.disabled.get(scope)?.includes(check)),
    );
  }

  private validate(): string[] {
    // Other libraries' constructs do not tell us when they come or go.
    const count = countConstructs(this.root);
    if (count !== this.constructCount) this.touch();
    this.constructCount = count;

    if (this.checkedAt !== this.revision) {
      const errors = new Map<IConstruct, string[]>();
      const found = this.announce(this.findings());
      if (found.length > MAX_ERRORS) {
        append(errors, this.root, `only ${MAX_ERRORS} of ${found.length} errors are shown`);
      }
      for (const error of found.slice(0, MAX_ERRORS)) {
        const chart = nearestChart(error.constructs[0]);
        append(errors, chart && this.hooked.has(chart) ? chart : this.root, formatFinding(error));
      }
      [this.errors, this.checkedAt] = [errors, this.revision];
    }
    return this.errors.get(this.root) ?? [];
  }
}

function findAll(tree: Tree): IConstruct[] {
  return tree.root.node.findAll();
}

/** It runs once for each Chart, so it does not look into our resources, which hold one object each. */
function countConstructs(construct: IConstruct): number {
  let count = 1;
  for (const child of construct.node.children) {
    count += (child as { _kind?: string })._kind ? 1 : countConstructs(child);
  }
  return count;
}

export function nearestChart(construct: IConstruct | undefined): Chart | undefined {
  return construct === undefined || Chart.isChart(construct) ? construct : nearestChart(construct.node.scope);
}
