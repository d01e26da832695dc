import { Renderer } from './renderer';
import type { ArgoRenderOptions } from './testing';
import { ApplicationSpec } from '../application/spec';
import { Manifest } from '../core/manifest';
import { serve } from '../fetch/worker';

export interface RenderRequest {
  readonly manifest: Manifest<ApplicationSpec>;
  readonly trackedName: string;
  readonly options: ArgoRenderOptions;
}

void serve(({ manifest, trackedName, options }: RenderRequest) =>
  Renderer.use(options, (renderer) => renderer.render(manifest, trackedName)),
);
