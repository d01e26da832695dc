import { Renderer } from './renderer';
import { RenderOptions } from './source-renderer';
import { serve } from '../fetch/worker';
import { ApplicationSpec } from '../model/fields/application';
import { Manifest } from '../model/manifest';

export interface RenderRequest {
  readonly manifest: Manifest<ApplicationSpec>;
  readonly trackedName: string;
  readonly options: RenderOptions;
}

void serve(({ manifest, trackedName, options }: RenderRequest) =>
  Renderer.use(options, (renderer) => renderer.render(manifest, trackedName)),
);
