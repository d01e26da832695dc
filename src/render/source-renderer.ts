import { BuildEnvironment } from './helm-inputs';
import { HelmOptions } from '../fetch/helm';
import { ArgoCheck } from '../model/check-names';
import { Problem } from '../model/finding';
import { JsonMap } from '../util/json';

export interface RenderOptions extends HelmOptions {
  readonly kubeVersion?: string;
  readonly apiVersions?: string[];
  readonly strict?: boolean;
  readonly cacheDir?: string;
  readonly timeoutSeconds?: number;
}

/** One source of an Application, fetched. */
export interface SourceJob extends BuildEnvironment {
  /** The Application's name. */
  readonly application: string;
  readonly folder: string;
}

export interface RenderProblem extends Problem {
  readonly check: ArgoCheck;
}

export interface RenderedSource {
  readonly objects: JsonMap[];
  readonly problems: RenderProblem[];
}

/** Does for the sources of one tool what Argo CD's repo-server does. */
export interface SourceRenderer {
  render(job: SourceJob): Promise<RenderedSource>;
}
