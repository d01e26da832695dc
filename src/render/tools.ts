/** What one run renders and expands with. */
import * as os from 'os';
import * as path from 'path';
import { Renderer } from './renderer';
import { Expander } from './sets/expander';
import { RenderOptions } from './source-renderer';
import { ChartCache } from '../fetch/chart-cache';
import { Fetcher, Reading } from '../fetch/fetcher';
import { Helm } from '../fetch/helm';
import { Review, ReviewOptions } from '../fetch/review';
import { Workspace } from '../fetch/workspace';
import { ArgoGeneratorResults } from '../model/fields/generator-results';

const DEFAULT_TIMEOUT_SECONDS = 120;

export interface ToolOptions extends RenderOptions, ReviewOptions {
  /** Files and folders whose checkouts are under review. */
  readonly reviewed?: readonly string[];
  readonly generatorResults?: readonly ArgoGeneratorResults[];
}

export interface Tools {
  readonly renderer: Renderer;
  readonly expander: Expander;
  /** It grows as the tools work. */
  readonly readings: readonly Reading[];
}

/** The tools' temporary files last as long as `work`. */
export function withTools<T>(options: ToolOptions, work: (tools: Tools) => Promise<T>): Promise<T> {
  return Workspace.use(options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS, async (workspace) => {
    const cacheHome = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
    const cache = new ChartCache(options.cacheDir ?? path.join(cacheHome, 'cdk8s-argocd'));
    const helm = new Helm(workspace, options);
    const review = new Review(options.reviewed ?? [], options, workspace);
    const fetcher = new Fetcher(workspace, helm, cache, review);
    return work({
      renderer: new Renderer(workspace, helm, fetcher, options),
      expander: new Expander(workspace, helm, fetcher, options.generatorResults ?? []),
      readings: fetcher.readings,
    });
  });
}
