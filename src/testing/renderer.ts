import * as fs from 'fs';
import * as os from 'os';
import * as path from 'path';
import { ChartKeys, readLeniently } from './chart-keys';
import { asDeployed } from './deployed';
import type { ArgoRenderOptions } from './testing';
import { BuildContext, fileReference, inlineValues, isGlob, setArguments } from '../application/helm-inputs';
import { ApplicationSpec, SourceSpec, sourcesOf } from '../application/spec';
import { matchesGlob } from '../core/glob';
import { Manifest } from '../core/manifest';
import { ChartCache } from '../fetch/chart-cache';
import { Fetched, placeIn } from '../fetch/fetched';
import { Fetcher } from '../fetch/fetcher';
import { Helm } from '../fetch/helm';
import { Workspace } from '../fetch/workspace';
import { readChartFiles } from '../helm/chart-files';
import { readMapFile } from '../helm/chart-folder';
import { readObjects, secondObjectLine } from '../helm/manifest-reader';
import { mergeValues, valuesAt } from '../helm/merge';
import { escapeForSet } from '../helm/parameter';
import { formatPath, quote, within } from '../util/errors';
import { listFiles, pathFrom, readText } from '../util/files';
import { getPath, JsonMap } from '../util/json';
import { MAX_VALUES_FILE_BYTES } from '../util/limits';

export interface Rendering {
  readonly objects: JsonMap[];
  /** One message for each source that was not rendered. */
  readonly skipped: string[];
  readonly warnings: string[];
  /** One message for each value that its chart does not know. */
  readonly unknownKeys: string[];
  readonly renderedCount: number;
}

/** Runs Helm as Argo CD's repo-server does. */
export class Renderer {
  /** The renderer's temporary files last as long as `work`. */
  public static use<T>(options: ArgoRenderOptions, work: (renderer: Renderer) => Promise<T>): Promise<T> {
    return Workspace.use(options.timeoutSeconds ?? 120, (workspace) => work(new Renderer(workspace, options)));
  }

  private readonly helm: Helm;
  private readonly fetcher: Fetcher;
  private readonly chartKeys = new Map<string, ChartKeys | undefined>();

  private constructor(
    private readonly workspace: Workspace,
    private readonly options: ArgoRenderOptions,
  ) {
    const cacheHome = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
    const cache = new ChartCache(options.cacheDir ?? path.join(cacheHome, 'cdk8s-argocd'));
    this.helm = new Helm(workspace, options.helmExecutable);
    this.fetcher = new Fetcher(workspace, this.helm, cache);
  }

  public async render({ metadata, spec }: Manifest<ApplicationSpec>, trackedName: string): Promise<Rendering> {
    const result = {
      objects: [] as JsonMap[],
      skipped: [] as string[],
      warnings: [] as string[],
      unknownKeys: [] as string[],
      renderedCount: 0,
    };
    for (const { source: given, at } of sourcesOf(spec).filter(
      ({ source }) => source.chart || source.path || !source.ref,
    )) {
      const fetched = otherToolOf(given) ? undefined : await this.fetcher.fetch(given);
      const folder = fetched && placeIn(fetched, given.chart ? '.' : (given.path ?? '.'));
      if (folder && !fs.existsSync(folder)) {
        throw new Error(
          `the repository has no folder ${quote(given.path!)} at ${quote(given.targetRevision ?? 'HEAD')}; correct the path`,
        );
      }
      const source = folder ? withOverrides(given, folder, trackedName) : given;
      const tool = otherToolOf(source) ?? (source.helm || source.chart ? undefined : detectedTool(folder!));
      if (tool) {
        result.skipped.push(`skipped ${formatPath(at)}, which is ${tool} and no Helm chart`);
        continue;
      }
      const { args, values } = await this.helmArguments(
        { trackedName, spec, source, revision: fetched!.revision },
        metadata.name,
      );
      const output = await this.helm.template(folder!, args);
      for (const { object, document } of within("Helm's output", () => readObjects(output))) {
        result.objects.push(object);
        if (secondObjectLine(document) === undefined) continue;
        const name = `${object.kind} ${getPath(object, ['metadata', 'name'])}`;
        result.warnings.push(
          `the chart prints no "---" before the ${name}, so Argo CD loses the object before it; correct the chart`,
        );
      }
      result.unknownKeys.push(...this.unknownKeys(folder!, values));
      result.renderedCount++;
    }
    return { ...result, objects: asDeployed(result.objects, spec.destination.namespace) };
  }

  /** `values` is all that the user gives the chart, for the check of its keys. */
  private async helmArguments(context: BuildContext, name: string): Promise<{ args: string[]; values: JsonMap }> {
    const { helm = {} } = context.source;
    const files = await this.valueFiles(context);
    const inline = inlineValues(helm);
    if (inline) {
      const inlineFile = path.join(this.workspace.newFolder(), 'values.yaml');
      fs.writeFileSync(inlineFile, inline, { mode: 0o600 });
      files.push(inlineFile);
    }
    const parameters = setArguments(context).map(({ flag, name: key, value }) => `${flag}=${key}=${value}`);
    for (const parameter of helm.fileParameters ?? []) {
      const { file } = await this.locate(parameter.path, context);
      parameters.push(`--set-file=${parameter.name}=${escapeForSet(file)}`);
    }
    const kubeVersion = /\d+(\.\d+)+/.exec(helm.kubeVersion ?? this.options.kubeVersion ?? '')?.[0];

    const args = [
      `--name-template=${helm.releaseName || name}`,
      `--namespace=${helm.namespace || context.spec.destination.namespace || 'default'}`,
      kubeVersion && `--kube-version=${kubeVersion}`,
      ...parameters,
      ...files.map((file) => `--values=${csvField(file)}`),
      ...(helm.apiVersions ?? this.options.apiVersions ?? []).map((version) => `--api-versions=${version}`),
      !helm.skipCrds && '--include-crds',
      helm.skipSchemaValidation && '--skip-schema-validation',
      helm.skipTests && '--skip-tests',
    ];
    const layers = files
      .filter((file) => path.isAbsolute(file))
      .map((file) => readLeniently(within(path.basename(file), () => readText(file, MAX_VALUES_FILE_BYTES))) ?? {});
    const named = [...(helm.parameters ?? []), ...(helm.fileParameters ?? [])].map((parameter) =>
      valuesAt(keysOf(parameter.name), null),
    );
    return { args: args.filter((arg) => typeof arg === 'string'), values: mergeValues([...named, ...layers]) };
  }

  /** A file that is also named by itself keeps that place, and not the one that a glob would give it. */
  private async valueFiles(context: BuildContext): Promise<string[]> {
    const { valueFiles = [], ignoreMissingValueFiles } = context.source.helm ?? {};
    const located: { file: string; fetched?: Fetched }[] = [];
    for (const given of valueFiles) located.push(await this.locate(given, context));
    return [
      ...new Set(
        located.flatMap(({ file, fetched }, i) => {
          if (!fetched) return [file];
          const glob = pathFrom(fetched.root, file);
          const found = isGlob(glob)
            ? listFiles(fetched.root)
                .map((each) => pathFrom(fetched.root, each))
                .filter((each) => matchesGlob(glob.replace(/\*\*\//g, '{,**/}'), each, '/'))
                .map((each) => placeIn(fetched, each))
            : [file].filter(fs.existsSync);
          if (found.length === 0 && !ignoreMissingValueFiles) {
            throw new Error(
              `the value file ${quote(valueFiles[i])} does not exist; correct it, or set ignoreMissingValueFiles`,
            );
          }
          return found.filter((each) => each === file || !located.some((other) => other.file === each));
        }),
      ),
    ];
  }

  private async locate(given: string, context: BuildContext): Promise<{ file: string; fetched?: Fetched }> {
    const reference = fileReference(given, context);
    if ('url' in reference) return { file: reference.url };
    const fetched = await this.fetcher.fetch(reference.source);
    return { file: placeIn(fetched, reference.path), fetched };
  }

  private unknownKeys(folder: string, values: JsonMap): string[] {
    if (Object.keys(values).length === 0) return [];
    if (!this.chartKeys.has(folder)) this.chartKeys.set(folder, ChartKeys.of(readChartFiles(folder)));
    return (
      this.chartKeys
        .get(folder)
        ?.unknownIn(values)
        .map(
          ({ path: keys, meant }) =>
            `the chart does not know the value ${formatPath(keys)}${meant ? `; did you mean ${formatPath([...keys.slice(0, -1), meant])}?` : '; remove it'}`,
        ) ?? ['the values were not held against the chart, whose own values.yaml is not valid YAML']
    );
  }
}

/** Helm reads `--values` as a line of CSV. */
function csvField(text: string): string {
  return /[,"\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function otherToolOf({ plugin, kustomize, directory }: SourceSpec): string | undefined {
  return plugin
    ? 'for a plugin'
    : Object.keys(kustomize ?? {}).length > 0
      ? 'for Kustomize'
      : Object.keys(directory ?? {}).length > 0
        ? 'a directory'
        : undefined;
}

function detectedTool(folder: string): string | undefined {
  const names = fs.readdirSync(folder);
  return names.some((name) => /^(kustomization\.ya?ml|Kustomization)$/.test(name))
    ? 'for Kustomize'
    : names.includes('Chart.yaml')
      ? undefined
      : 'a directory';
}

/** A folder can patch its own source, as Argo CD Image Updater does. */
function withOverrides(source: SourceSpec, folder: string, trackedName: string): SourceSpec {
  const patches = ['.argocd-source.yaml', `.argocd-source-${trackedName}.yaml`].map((name) =>
    within(name, () => readMapFile(folder, name)),
  );
  if (patches.every((patch) => Object.keys(patch).length === 0)) return source;
  const { repoURL, chart, path: place, targetRevision } = source;
  return { ...mergeValues([source as unknown as JsonMap, ...patches]), repoURL, chart, path: place, targetRevision };
}

/** The map keys of a `--set` name, up to any list index. */
function keysOf(name: string): string[] {
  return (name.replace(/(?<!\\)\[.*/s, '').match(/(?:\\[^]|[^.\\])+/g) ?? ['']).map((key) =>
    key.replace(/\\([^])/g, '$1'),
  );
}
