import { placeIn } from '../../fetch/fetched';
import { Fetcher } from '../../fetch/fetcher';
import { Helm, HelmOptions } from '../../fetch/helm';
import { serve } from '../../fetch/worker';
import { Workspace } from '../../fetch/workspace';
import { ChartLocation } from '../../helm/chart';
import { readMapFile } from '../../helm/chart-folder';

export interface ChartRequest extends HelmOptions {
  readonly location: ChartLocation;
}

export interface TemplatedChart {
  readonly output: string;
  readonly version: string;
}

const TIMEOUT_SECONDS = 300;

/** What a chart gives with its own defaults, CRDs included. */
async function template({ location, ...options }: ChartRequest, workspace: Workspace): Promise<TemplatedChart> {
  const helm = new Helm(workspace, options);
  const fetched = await new Fetcher(workspace, helm).fetch(location);
  const chart = placeIn(fetched, location.path ?? '.');
  // Some builds of Helm assume a Kubernetes that is too old for the argo-cd chart.
  const output = await helm.template(chart, ['--include-crds', '--kube-version=1.34.0']);
  return { output, version: String(readMapFile(chart, 'Chart.yaml').version) };
}

void serve((request: ChartRequest) => Workspace.use(TIMEOUT_SECONDS, (workspace) => template(request, workspace)));
