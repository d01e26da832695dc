import { BuildEnvironment } from './build-environment';
import { Reads } from './footprint';
import { Settings } from './settings';
import { Fetched } from '../fetch/fetched';
import { HelmOptions } from '../fetch/helm';
import { ArgoCheck } from '../model/check-names';
import { Problem } from '../model/finding';
import { JsonMap } from '../util/json';

export interface RenderOptions extends HelmOptions {
  /** Whether every kind of source is rendered. Otherwise only Helm's are. */
  readonly all?: boolean;
  readonly kubeVersion?: string;
  readonly apiVersions?: string[];
  readonly strict?: boolean;
  readonly cacheDir?: string;
  readonly timeoutSeconds?: number;
  /** How many sources are rendered at a time. */
  readonly jobs?: number;
}

/** One source of an Application, fetched. */
export interface SourceJob extends BuildEnvironment {
  /** The Application's name. */
  readonly application: string;
  readonly fetched: Fetched;
  readonly folder: string;
  readonly settings: Settings;
}

export interface RenderProblem extends Problem {
  readonly rule: ArgoCheck;
}

export interface RenderedSource {
  readonly objects: JsonMap[];
  readonly problems: RenderProblem[];
}

/** Does for the sources of one tool what Argo CD's repo-server does. */
export interface SourceRenderer {
  render(job: SourceJob): Promise<RenderedSource>;
  /** All that `render` could read. Nothing, if that is any file. */
  readsOf(job: SourceJob): Promise<Reads | undefined>;
}

/** Only the numbers of a version such as `v1.29.4-eks` reach Helm. */
export function plainKubeVersion(version: string = ''): string | undefined {
  return /\d+(\.\d+)+/.exec(version)?.[0];
}
