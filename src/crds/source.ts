import { Definition, definitionOf, definitionsIn, KINDS } from './definitions';
import { UPSTREAM } from './download';
import { KNOWN_RELEASES } from './known-releases';
import { loadRelease } from './release-cache';
import { schemalessDefinition } from './schemaless';
import { HELM_CHART } from '../application/helm-options';
import { isBefore, parseVersion } from '../core/version';
import { runWorker } from '../fetch/worker';
import { ChartLocation, HelmChart } from '../helm/chart';
import { manifestFiles, readObjectFile, readObjects } from '../helm/manifest-reader';
import { quote, within } from '../util/errors';
import { positive, struct, text } from '../util/shape';
import { readArgument, readTexts } from '../util/shape-reader';

/** Options for `ArgoCrdSource.fromRelease`. */
export interface ArgoCrdReleaseOptions {
  /**
   * A URL or a folder that holds `<tag>/manifests/crds/<file>`, as upstream's repository does.
   *
   * @default - upstream's repository on GitHub
   */
  readonly mirror?: string;

  /**
   * Where the CRDs are kept. Commit it, and later synths need no network.
   *
   * @default "argocd-crds"
   */
  readonly cacheDir?: string;

  /**
   * How long one file's download may take.
   *
   * @default 60
   */
  readonly timeoutSeconds?: number;
}

const RELEASE_OPTIONS = struct<ArgoCrdReleaseOptions>({ mirror: text, cacheDir: text, timeoutSeconds: positive });

/** Where Argo CD's CRDs come from. */
export class ArgoCrdSource {
  /**
   * Upstream's exact CRDs, fetched once and checked against known digests.
   *
   * @param version A release from 2.6 on, such as `v3.4.3`.
   */
  public static fromRelease(version: string, options?: ArgoCrdReleaseOptions): ArgoCrdSource {
    readTexts('ArgoCrdSource.fromRelease', { version });
    const given = readArgument('ArgoCrdSource.fromRelease', 'options', options, RELEASE_OPTIONS);
    if (!/^v?\d+\.\d+\.\d+(-rc\d+)?$/.test(version) || isBefore(parseVersion(version)!, '2.6')) {
      const [minor, , patch] =
        KNOWN_RELEASES.filter(([known]) => known === String(version).replace(/^v/, '')).pop() ?? KNOWN_RELEASES.at(-1)!;
      throw new Error(
        `ArgoCrdSource.fromRelease: ${quote(String(version))} must be one whole Argo CD release from 2.6.0 on, such as "v${minor}.${patch}"`,
      );
    }
    const release = version.replace(/^v?/, 'v');
    const request = {
      release,
      mirror: given?.mirror || UPSTREAM,
      cacheDir: given?.cacheDir || 'argocd-crds',
      timeoutSeconds: given?.timeoutSeconds ?? 60,
    };
    return new ArgoCrdSource(() => loadRelease(request), release.slice(1));
  }

  /**
   * Argo CD's CRDs among the objects of some YAML or JSON files.
   *
   * @param path A file, such as a whole `install.yaml`, or a folder.
   */
  public static fromFiles(path: string): ArgoCrdSource {
    readTexts('ArgoCrdSource.fromFiles', { path });
    return new ArgoCrdSource(() =>
      within(path, () =>
        definitionsIn(
          manifestFiles(path).flatMap((file) =>
            within(file, () =>
              readObjectFile(file).map(({ object, lineOf }) => {
                const definition = definitionOf(object);
                return [definition ? `${file}:${lineOf([])}` : file, definition] as const;
              }),
            ),
          ),
        ),
      ),
    );
  }

  /** The CRDs of an argo-cd chart, so that they match the chart that will adopt them. It runs Helm, on every synth. */
  public static fromHelmChart(chart: HelmChart): ArgoCrdSource {
    const location = readArgument('ArgoCrdSource.fromHelmChart', 'chart', chart, HELM_CHART)._location;
    return new ArgoCrdSource(() => {
      const output = runWorker<ChartLocation, string>('crds/chart-worker', location);
      return within('the chart', () =>
        definitionsIn(readObjects(output).map(({ object }) => ['its output', definitionOf(object)])),
      );
    });
  }

  /** Small definitions of our own. They need no network, and the API server validates nothing against them. */
  public static schemaless(): ArgoCrdSource {
    return new ArgoCrdSource(() => KINDS.map(schemalessDefinition));
  }

  /** @internal */
  public readonly _version?: string;
  private readonly load: () => Definition[];
  private loaded?: Definition[];

  private constructor(load: () => Definition[], version?: string) {
    this.load = load;
    this._version = version;
  }

  /** @internal */
  public _definitions(): Definition[] {
    return (this.loaded ??= this.load());
  }
}
