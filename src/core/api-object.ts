import { ApiObject, ApiObjectMetadata, ApiObjectMetadataDefinition, JsonPatch, OwnerReference } from 'cdk8s';
import { Construct } from 'constructs';
import { instanceOf } from './instance';
import { API_VERSION } from './manifest';
import { Tree } from './tree';
import { isToken } from '../util/tokens';

/** The `ApiObject` beneath each of our constructs. It tells the tree of every change, and leaves the output to its owner. */
export class ArgoApiObject extends ApiObject {
  public readonly jsonPatches: JsonPatch[] = [];
  declare public readonly metadata: TrackedMetadata;

  constructor(
    scope: Construct,
    kind: string,
    metadata: ApiObjectMetadata,
    private readonly output: () => object,
  ) {
    super(scope, 'Resource', { apiVersion: API_VERSION, kind, metadata: { name: metadata.name } });
    this.metadata = new TrackedMetadata(this, metadata);
  }

  public addJsonPatch(...ops: JsonPatch[]): void {
    this.jsonPatches.push(...ops);
    Tree.of(this).touch();
  }

  public toJson(): object {
    return this.output();
  }
}

class TrackedMetadata extends ApiObjectMetadataDefinition {
  /** Whether it holds a `Lazy`, whose value may differ from one pass to the next. */
  public hasTokens: boolean;
  /** Whether it holds nothing but a name, as most do. */
  public isBare: boolean;
  public readonly ownNamespace?: string;

  constructor(
    public readonly owner: ApiObject,
    given: ApiObjectMetadata,
  ) {
    const labels = Object.assign(owner.chart.labels, given.labels);
    // The base class deletes apiObject, which is cheap only for the last key.
    super(Object.assign({}, given, { labels, apiObject: owner }));
    this.ownNamespace = given.namespace;
    // An instance may be applied after the object is made.
    Object.defineProperty(this, 'namespace', LATE_NAMESPACE);
    this.isBare = typeof given.name === 'string' && Object.keys(given).length + Object.keys(labels).length === 1;
    this.hasTokens =
      !this.isBare &&
      [given.name, given.namespace, ...Object.values(labels), ...Object.values(given.annotations ?? {})].some(isToken);
  }

  public addLabel(key: string, value: string): void {
    super.addLabel(key, this.changed(value));
  }

  public addAnnotation(key: string, value: string): void {
    super.addAnnotation(key, this.changed(value));
  }

  public addFinalizers(...finalizers: string[]): void {
    super.addFinalizers(...finalizers.map((finalizer) => this.changed(finalizer)));
  }

  public addOwnerReference(owner: OwnerReference): void {
    super.addOwnerReference(this.changed(owner));
  }

  public add(key: string, value: unknown): void {
    super.add(key, this.changed(value));
  }

  private changed<T>(value: T): T {
    this.hasTokens ||= isToken(value);
    this.isBare = false;
    Tree.of(this.owner).touch();
    return value;
  }
}

const LATE_NAMESPACE: PropertyDescriptor = {
  get(this: TrackedMetadata): string {
    return this.ownNamespace ?? instanceOf(this.owner).namespace;
  },
};
