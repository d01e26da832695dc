import * as fs from 'fs';
import * as path from 'path';
import { pathToFileURL } from 'url';
import { TOOLS } from './install';
import { scratch } from '../../support/files';
import { withPath } from '../../support/programs';

/** Argo CD 3.4, Kubernetes 1.34, Helm 4, Terraform and OpenTofu. */
export const CURRENT = path.join(TOOLS, 'current', 'bin');
/** Argo CD 2.12, Kubernetes 1.29 and Helm 3. */
export const OLDER = path.join(TOOLS, 'older', 'bin');

export const HELMS = [
  { name: 'helm-3.19', bin: OLDER },
  { name: 'helm-4.2', bin: CURRENT },
].map((helm) => ({ ...helm, helm: path.join(helm.bin, 'helm') }));

const home = scratch({ terraformrc: '' });

/** An environment in which the tools, `first` before the others, leave the user's own configuration alone. */
export function toolEnv(first = CURRENT) {
  return {
    ...withPath(first, CURRENT),
    KUBECONFIG: path.join(home, 'no-cluster'),
    KUBECACHEDIR: path.join(home, 'kube'),
    HELM_CACHE_HOME: path.join(home, 'helm'),
    HELM_CONFIG_HOME: path.join(home, 'helm'),
    HELM_DATA_HOME: path.join(home, 'helm'),
    TF_CLI_CONFIG_FILE: path.join(home, 'terraformrc'),
    CHECKPOINT_DISABLE: '1',
  };
}

/** A URL or a folder that is laid out as upstream's repository is served: `<tag>/manifests/crds/<file>`. */
export const CRD_MIRROR = process.env.ARGOCD_CRD_MIRROR ?? 'https://raw.githubusercontent.com/argoproj/argo-cd';
export const CRD_FILES = ['application', 'applicationset', 'appproject'].map((kind) => `${kind}-crd.yaml`);

/** The text of upstream's three CRD files. */
export function upstreamCrds(release: string) {
  const base = /^https?:/.test(CRD_MIRROR) ? CRD_MIRROR : pathToFileURL(CRD_MIRROR).href;
  return Promise.all(
    CRD_FILES.map(async (file) => {
      const url = new URL(`${base}/${release}/manifests/crds/${file}`);
      if (url.protocol === 'file:') return fs.readFileSync(url, 'utf8');
      const response = await fetch(url);
      if (!response.ok) throw new Error(`${url} gave ${response.status}`);
      return response.text();
    }),
  );
}
