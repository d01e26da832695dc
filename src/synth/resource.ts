import { ApiObjectMetadata, ApiObjectMetadataDefinition } from 'cdk8s';
import { Construct } from 'constructs';
import { ArgoApiObject, BuildContext, Draft } from './api-object';
import { requireChart } from './construct-props';
import { outputOf } from './output';
import { Validation } from './validation';
import { shareAcrossCopies } from '../util/identity';

/**
 * The base of Applications, ApplicationSets, projects and Argo CD's Secrets. Do not extend it yourself.
 *
 * Its default child is an `ApiObject`, so `ApiObject.of(x).addJsonPatch(...)` works.
 */
export abstract class ArgoResource extends Construct {
  /** `metadata.name`, else the construct's id. */
  public readonly name: string;

  /** @internal */
  public readonly _object: ArgoApiObject;

  protected constructor(scope: Construct, id: string, kind: string, metadata?: ApiObjectMetadata) {
    requireChart(scope, id);
    super(scope, id);
    this.name = metadata?.name ?? id;
    this._object = new ArgoApiObject(this, {
      kind,
      metadata: Object.assign({}, metadata, { name: this.name }),
      draft: (context) => this._draft(context),
      output: () => outputOf(this._object),
    });
    Validation.of(this).add(this);
  }

  /** For adding labels, annotations and finalizers. */
  public get metadata(): ApiObjectMetadataDefinition {
    return this._object.metadata;
  }

  /** The object's own namespace: `metadata.namespace`, else the instance's, else `argocd`. */
  public get namespace(): string {
    return this._object.metadata.namespace!;
  }

  /** @internal */
  protected abstract _draft(context: BuildContext): Draft<object | undefined>;
}

shareAcrossCopies(ArgoResource, 'ArgoResource');
