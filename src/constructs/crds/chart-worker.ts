import { placeIn } from '../../fetch/fetched';
import { Fetcher } from '../../fetch/fetcher';
import { Helm } from '../../fetch/helm';
import { serve } from '../../fetch/worker';
import { Workspace } from '../../fetch/workspace';
import { ChartLocation } from '../../helm/chart';

const TIMEOUT_SECONDS = 300;

/** What a chart gives with its own defaults, CRDs included. */
async function template(location: ChartLocation, workspace: Workspace): Promise<string> {
  const helm = new Helm(workspace);
  const fetched = await new Fetcher(workspace, helm).fetch(location);
  // Some builds of Helm assume a Kubernetes that is too old for the argo-cd chart.
  return helm.template(placeIn(fetched, location.path ?? '.'), ['--include-crds', '--kube-version=1.34.0']);
}

void serve((location: ChartLocation) => Workspace.use(TIMEOUT_SECONDS, (workspace) => template(location, workspace)));
