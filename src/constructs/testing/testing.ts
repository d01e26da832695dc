import { runWorker } from '../../fetch/worker';
import { ArgoCheck } from '../../model/check-names';
import { ApplicationSpec } from '../../model/fields/application';
import { isError, isSwitchedOn, warning } from '../../model/finding';
import { trackedName } from '../../model/instance';
import { parseVersion } from '../../model/version';
import type { RenderRequest } from '../../render/render-worker';
import type { Rendering } from '../../render/renderer';
import { announce } from '../../synth/announce';
import { checkedEntryOf } from '../../synth/output';
import { originOf } from '../../synth/place';
import { within } from '../../util/errors';
import { flag, opaque, positive, required, struct, text, texts } from '../../util/shape';
import { readArgument } from '../../util/shape-reader';
import { APPLICATION, ArgoApplication } from '../application/application';
import { IArgoApplication } from '../application/sync-order';
import { HelmRegistryOptions, REGISTRY_FIELDS } from '../helm/registry-options';

/** Options for `ArgoTesting.render`. */
export interface ArgoRenderOptions extends HelmRegistryOptions {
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
  ...REGISTRY_FIELDS,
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
    const { manifest, instance } = checkedEntryOf<ApplicationSpec>(construct._object);
    const request = { manifest, trackedName: trackedName(manifest.metadata, instance), options: given };
    const { objects, problems, skipped } = within(construct.node.path, () => renderInWorker(request));

    const skips = skipped.map((cause) => ({ check: ArgoCheck.SOURCE, ...warning([], cause) }));
    const findings = [...skips, ...problems].map((problem) => ({ ...problem, origin: originOf(construct) }));
    // What strict is asked to refuse cannot be switched off.
    announce(
      construct,
      findings.filter((finding) => isError(finding) || isSwitchedOn(finding)),
    );
    return objects;
  }

  private constructor() {}
}

function renderInWorker(request: RenderRequest): Rendering {
  const rendering = runWorker<RenderRequest, Rendering>('render/render-worker', request);
  if (rendering.renderedCount === 0) {
    throw new Error(`it has no Helm source to render (${rendering.skipped.join('; ')})`);
  }
  return rendering;
}
