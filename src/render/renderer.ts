import * as fs from 'fs';
import * as os from 'os';
import * as path from 'path';
import { asDeployed } from './deployed';
import { HelmRenderer } from './helm-renderer';
import { RenderedSource, RenderOptions, SourceJob, SourceRenderer } from './source-renderer';
import { ChartCache } from '../fetch/chart-cache';
import { placeIn } from '../fetch/fetched';
import { Fetcher } from '../fetch/fetcher';
import { Helm } from '../fetch/helm';
import { Workspace } from '../fetch/workspace';
import { isChartFolder, readMapFile } from '../helm/chart-folder';
import { mergeValues } from '../helm/merge';
import { sourcesOf } from '../model/application';
import { ApplicationSpec } from '../model/fields/application';
import { SourceSpec } from '../model/fields/source';
import { Manifest } from '../model/manifest';
import { deploysSomething, Tool, toolOf } from '../model/source';
import { formatPath, quote, within } from '../util/errors';
import { JsonMap } from '../util/json';

export interface Rendering extends RenderedSource {
  /** One message for each source that was not rendered. */
  readonly skipped: string[];
  readonly renderedCount: number;
}

const DEFAULT_TIMEOUT_SECONDS = 120;

const TOOL_NAMES: Record<Tool, string> = {
  helm: 'a Helm chart',
  kustomize: 'for Kustomize',
  directory: 'a directory',
  plugin: 'for a plugin',
};

/** Gives what an Application deploys. */
export class Renderer {
  /** The renderer's temporary files last as long as `work`. */
  public static use<T>(options: RenderOptions, work: (renderer: Renderer) => Promise<T>): Promise<T> {
    const timeoutSeconds = options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
    return Workspace.use(timeoutSeconds, (workspace) => work(new Renderer(workspace, options)));
  }

  private readonly fetcher: Fetcher;
  private readonly byTool: Partial<Record<Tool, SourceRenderer>>;

  private constructor(workspace: Workspace, options: RenderOptions) {
    const cacheHome = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
    const cache = new ChartCache(options.cacheDir ?? path.join(cacheHome, 'cdk8s-argocd'));
    const helm = new Helm(workspace, options);
    this.fetcher = new Fetcher(workspace, helm, cache);
    this.byTool = { helm: new HelmRenderer(helm, this.fetcher, workspace, options) };
  }

  public async render(manifest: Manifest<ApplicationSpec>, trackedName: string): Promise<Rendering> {
    const rendered: RenderedSource[] = [];
    const skipped: string[] = [];
    for (const { source, at } of sourcesOf(manifest.spec)) {
      if (source.ref && !deploysSomething(source)) continue;
      const { tool, job } = await this.prepare(source, manifest, trackedName);
      const renderer = this.byTool[tool];
      if (renderer && job) rendered.push(await renderer.render(job));
      else skipped.push(`skipped ${formatPath(at)}, which is ${TOOL_NAMES[tool]} and no Helm chart`);
    }
    return {
      objects: asDeployed(
        rendered.flatMap(({ objects }) => objects),
        manifest.spec.destination.namespace,
      ),
      problems: rendered.flatMap(({ problems }) => problems),
      skipped,
      renderedCount: rendered.length,
    };
  }

  /** Fetches a source and finds its tool. One that names a tool with no renderer is not fetched. */
  private async prepare(
    given: SourceSpec,
    { metadata, spec }: Manifest<ApplicationSpec>,
    trackedName: string,
  ): Promise<{ tool: Tool; job?: SourceJob }> {
    const namedTool = toolOf(given);
    if (namedTool && !this.byTool[namedTool]) return { tool: namedTool };

    const fetched = await this.fetcher.fetch(given);
    const folder = placeIn(fetched, given.chart ? '.' : (given.path ?? '.'));
    if (!fs.existsSync(folder)) {
      const revision = given.targetRevision ?? 'HEAD';
      const fix = isChartFolder(fetched.root) ? 'its chart is at the path "."' : 'correct the path';
      throw new Error(`the repository has no folder ${quote(given.path!)} at ${quote(revision)}; ${fix}`);
    }
    const source = withOverrides(given, folder, trackedName);
    const tool = toolOf(source, { files: fs.readdirSync(folder) })!;
    return { tool, job: { application: metadata.name, trackedName, spec, source, revision: fetched.revision, folder } };
  }
}

/** A folder can patch its own source, as Argo CD Image Updater does. It cannot move it. */
function withOverrides(source: SourceSpec, folder: string, trackedName: string): SourceSpec {
  const files = ['.argocd-source.yaml', `.argocd-source-${trackedName}.yaml`];
  const patches = files.map((name) => within(name, () => readMapFile(folder, name)));
  const patched = mergeValues([source as unknown as JsonMap, ...patches]);
  const { repoURL, chart, targetRevision } = source;
  return { ...patched, repoURL, chart, path: source.path, targetRevision };
}
