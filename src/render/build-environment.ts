import { ApplicationSpec } from '../model/fields/application';
import { SourceSpec } from '../model/fields/source';
import { getKey } from '../util/json';

/** What Argo CD's build variables are made from. */
export interface BuildEnvironment {
  /** The name by which Argo CD tracks the Application. */
  readonly trackedName: string;
  readonly spec: ApplicationSpec;
  readonly source: SourceSpec;
  /** The commit or the chart's version, where that is known. */
  readonly revision?: string;
}

export function variablesOf(environment: BuildEnvironment): Record<string, string | undefined> {
  const { trackedName, spec, source, revision } = environment;
  return {
    ARGOCD_APP_NAME: trackedName,
    ARGOCD_APP_NAMESPACE: spec.destination.namespace,
    ARGOCD_APP_PROJECT_NAME: spec.project,
    ARGOCD_APP_REVISION: revision,
    ARGOCD_APP_REVISION_SHORT: revision?.slice(0, 7),
    ARGOCD_APP_REVISION_SHORT_8: revision?.slice(0, 8),
    ARGOCD_APP_SOURCE_REPO_URL: source.repoURL,
    ARGOCD_APP_SOURCE_PATH: source.path,
    ARGOCD_APP_SOURCE_TARGET_REVISION: source.targetRevision,
  };
}

/** Replaces build variables, as Go's `os.Expand` does. */
export function substitute(text: string, environment: BuildEnvironment): string {
  const variables = { ...variablesOf(environment), $: '$' };
  return text.replace(/\$(?:\{([^}]*)\}|\{|([*#$@!?\d-]|\w+))/g, (_, braced?: string, bare?: string) => {
    const name = braced ?? bare ?? '';
    if (!environment.revision && name.startsWith('ARGOCD_APP_REVISION')) {
      throw new Error(`$${name} is known only once Argo CD has fetched the source; write the value out`);
    }
    return getKey<string | undefined>(variables, name) ?? '';
  });
}
