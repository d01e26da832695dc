import { ApiObject, ApiObjectMetadata, ApiObjectMetadataDefinition, OwnerReference } from 'cdk8s';
import { Cache } from './cache';
import { instanceOf } from './place';
import { Tracked } from './tracked';
import { ObjectMetadata } from '../model/manifest';
import { holdsToken } from '../util/tokens';

/** The metadata of one of Argo CD's objects. Its namespace is its instance's, and the cache learns of its changes. */
export class ArgoMetadata extends ApiObjectMetadataDefinition {
  public readonly ownNamespace?: string;
  /** All that it was given, which is where any `Lazy` is. Nothing, if that is only a name. */
  private readonly inputs: Tracked<unknown[]>;

  constructor(
    private readonly owner: ApiObject,
    given: ApiObjectMetadata,
  ) {
    const labels = { ...owner.chart.labels, ...given.labels };
    super(Object.assign({}, given, { labels, apiObject: owner }));
    this.ownNamespace = given.namespace;
    const isBare = typeof given.name === 'string' && Object.keys(given).length + Object.keys(labels).length === 1;
    this.inputs = new Tracked<unknown[]>(owner, isBare ? [] : [given, labels]);
    // An instance may be applied after the object is made.
    Object.defineProperty(this, 'namespace', { get: ArgoMetadata.prototype.currentNamespace });
  }

  public addLabel(key: string, value: string): void {
    super.addLabel(key, value);
    this.noteInput(value);
  }

  public addAnnotation(key: string, value: string): void {
    super.addAnnotation(key, value);
    this.noteInput(value);
  }

  public addFinalizers(...finalizers: string[]): void {
    super.addFinalizers(...finalizers);
    this.noteInput(finalizers);
  }

  public addOwnerReference(owner: OwnerReference): void {
    super.addOwnerReference(owner);
    this.noteInput(owner);
  }

  public add(key: string, value: unknown): void {
    super.add(key, value);
    this.noteInput(value);
  }

  /** Whether it holds only a name, as most do. */
  public get isBare(): boolean {
    return this.inputs.value.length === 0;
  }

  /** As `toJson`, for a result that the cache keeps. */
  public resolved(): ObjectMetadata {
    // cdk8s's own resolving would take a twentieth of a synth's time.
    if (this.isBare) return { name: this.name!, namespace: this.namespace };
    const read = (): ObjectMetadata => this.toJson();
    return holdsToken(this.inputs.value) ? Cache.of(this.owner).watch(read) : read();
  }

  private currentNamespace(): string {
    return this.ownNamespace ?? instanceOf(this.owner).namespace;
  }

  private noteInput(value: unknown): void {
    this.inputs.update((inputs) => [...inputs, value]);
  }
}
