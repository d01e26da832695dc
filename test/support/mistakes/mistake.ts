/** What people get wrong. The unit tests hold our checks against each, and the end-to-end tests Argo CD. */
import { ArgoCheck } from '../../../src';
import { applicationOf } from '../manifests';

/** It names its objects after `name`, and reads from the git repository at `url`. */
export type Make = (name: string, url: string) => any[];

interface Case {
  title: string;
  rule: ArgoCheck;
  /** Part of our message. */
  says: string;
  wrong: Make;
  /** As near to the wrong one as can be. */
  innocent: Make;
  /** The release of Argo CD, if it is not 3.4. */
  version?: string;
}

export interface ErrorCase extends Case {
  /** Found in the status of the wrong objects, or in the API server's refusal. */
  argoSays: RegExp;
}

export type WarningCase = Case;

/** An Application of the repository's chart. */
export function chartWith(source: object, spec: object = {}): Make {
  return (name, url) => [applicationOf(name, { repoURL: url, path: 'chart', ...source }, spec)];
}

export function projectOf(name: string, spec: object = {}, namespace = 'argocd') {
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'AppProject',
    metadata: { name, namespace },
    spec: { sourceRepos: ['*'], destinations: [{ server: '*', namespace: '*' }], ...spec },
  };
}
