import { asDeployed } from './deployed';
import { Rendering, Subject } from './renderer';
import { ToolOptions, withTools } from './tools';
import { serve } from '../fetch/worker';

export interface RenderRequest extends Subject {
  readonly options: ToolOptions;
}

void serve(async ({ options, ...subject }: RenderRequest): Promise<Rendering> => {
  const rendering = await withTools(options, ({ renderer }) => renderer.render(subject));
  return { ...rendering, objects: asDeployed(rendering.objects, subject.manifest.spec.destination.namespace) };
});
