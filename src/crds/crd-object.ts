import { ApiObject, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { CRD_TYPE, crdNameOf, Definition } from './definitions';
import { Manifest, ObjectMetadata } from '../core/manifest';
import { applyPatches } from '../core/patches';
import { Resolution } from '../core/resolution';
import { within } from '../util/errors';
import { copyJson } from '../util/json';

/** Deleting a CRD deletes every object of its kind. */
const PROTECTION = {
  'helm.sh/resource-policy': 'keep',
  'argocd.argoproj.io/sync-options': 'ServerSideApply=true,Prune=false,Delete=false',
};

/** It writes itself, since cdk8s would add the Chart's namespace and be slow over so much data. */
export class CrdObject extends ApiObject {
  private readonly jsonPatches: JsonPatch[] = [];
  private copied?: string;

  constructor(
    scope: Construct,
    public readonly definition: Definition,
  ) {
    const { kind, labels, annotations } = definition;
    super(scope, kind, {
      ...CRD_TYPE,
      metadata: { name: crdNameOf(kind), labels, annotations: { ...annotations, ...PROTECTION } },
    });
  }

  public addJsonPatch(...ops: JsonPatch[]): void {
    this.jsonPatches.push(...ops);
  }

  /** For a form that is written now, and so misses later changes. */
  public toCopy(): Manifest {
    const manifest = this.toJson();
    this.copied = JSON.stringify([manifest.metadata, this.jsonPatches.length]);
    return manifest;
  }

  public toJson(): Manifest {
    return within(this.node.path, () => {
      const resolution = new Resolution(this);
      const { namespace, ...metadata } = this.metadata.toJson() as ObjectMetadata;
      const plain = { ...CRD_TYPE, metadata, spec: this.definition.spec };
      const resolved = resolution.hasCustomResolvers ? resolution.all(plain) : plain;
      const manifest = this.jsonPatches.length > 0 ? applyPatches(resolved, this.jsonPatches) : resolved;
      resolution.decorate(manifest.metadata);
      const output = copyJson(manifest, !process.env.CDK8S_DISABLE_SORT);
      if (this.copied && this.copied !== JSON.stringify([output.metadata, this.jsonPatches.length])) {
        console.warn(
          `Warning: ${this.node.path}: it was marked or patched after writeHelmChart or writeTerraform, whose files lack the change; call them last`,
        );
        this.copied = undefined;
      }
      return output;
    });
  }
}
