import type { RenderRequest } from './render-worker';
import type { Rendering } from './renderer';
import { APPLICATION, ArgoApplication, IArgoApplication } from '../application/application';
import { ApplicationSpec } from '../application/spec';
import { trackedName } from '../application/spec-checks';
import { instanceOf } from '../core/instance';
import { Manifest } from '../core/manifest';
import { parseVersion } from '../core/version';
import { runWorker } from '../fetch/worker';
import { within } from '../util/errors';
import { flag, opaque, positive, required, struct, text, texts } from '../util/shape';
import { readArgument } from '../util/shape-reader';

/** Options for `ArgoTesting.render`. */
export interface ArgoRenderOptions {
  /**
   * The destination cluster's version, for a source that names none.
   *
   * @default - the one that Helm was built for
   */
  readonly kubeVersion?: string;

  /**
   * The destination cluster's other APIs, such as `monitoring.coreos.com/v1`, for a source that names none.
   *
   * @default - only those that Helm knows
   */
  readonly apiVersions?: string[];

  /**
   * Fail on a value that the chart does not know, and do not just warn.
   *
   * @default false
   */
  readonly strict?: boolean;

  /**
   * The Helm to run. Argo CD has Helm 3 up to 3.4, and Helm 4 from 3.5.
   *
   * @default "helm"
   */
  readonly helmExecutable?: string;

  /**
   * Where charts of an exact version are kept.
   *
   * @default - `cdk8s-argocd` in `$XDG_CACHE_HOME` or `~/.cache`
   */
  readonly cacheDir?: string;

  /**
   * How long one run of Helm or git may take.
   *
   * @default 120
   */
  readonly timeoutSeconds?: number;
}

const RENDER_OPTIONS = struct<ArgoRenderOptions>({
  kubeVersion: opaque(
    'a version such as "1.34"',
    (value) => typeof value === 'string' && parseVersion(value) !== undefined,
  ),
  apiVersions: texts,
  strict: flag,
  helmExecutable: text,
  cacheDir: text,
  timeoutSeconds: positive,
});

/** Helpers for tests. */
export class ArgoTesting {
  /**
   * The objects that Argo CD would deploy for an Application's Helm sources.
   *
   * It fetches the charts and runs Helm. Other sources, and values that a chart does not know, give warnings.
   * Outside TypeScript and JavaScript, nulls in the objects are dropped.
   */
  public static render(application: IArgoApplication, options?: ArgoRenderOptions): any[] {
    const construct = readArgument(
      'ArgoTesting.render',
      'application',
      application,
      required(APPLICATION),
    ) as ArgoApplication;
    const given = readArgument('ArgoTesting.render', 'options', options, RENDER_OPTIONS) ?? {};
    const manifest = construct._output() as Manifest<ApplicationSpec>;
    const request = { manifest, trackedName: trackedName(manifest.metadata, instanceOf(construct)), options: given };
    return within(construct.node.path, () => {
      const { objects, skipped, warnings, unknownKeys, renderedCount } = runWorker<RenderRequest, Rendering>(
        'testing/render-worker',
        request,
      );
      if (renderedCount === 0) throw new Error(`it has no Helm source to render (${skipped.join('; ')})`);
      if (given.strict && unknownKeys.length > 0) throw new Error(unknownKeys.join('\n'));
      for (const warning of [...skipped, ...warnings, ...unknownKeys]) {
        console.warn(`Warning: ${construct.node.path}: ${warning}`);
      }
      return objects;
    });
  }

  private constructor() {}
}
