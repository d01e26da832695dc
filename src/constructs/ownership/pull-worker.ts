import * as fs from 'fs';
import { Fetcher } from '../../fetch/fetcher';
import { Helm, HelmOptions } from '../../fetch/helm';
import { serve } from '../../fetch/worker';
import { Workspace } from '../../fetch/workspace';
import { ChartLocation } from '../../helm/chart';

export interface PullRequest extends HelmOptions {
  readonly location: ChartLocation;
  /** Where its files go. */
  readonly folder: string;
}

const TIMEOUT_SECONDS = 300;

async function pull({ location, folder, ...options }: PullRequest, workspace: Workspace): Promise<void> {
  const { root } = await new Fetcher(workspace, new Helm(workspace, options)).fetch(location);
  fs.cpSync(root, folder, { recursive: true, verbatimSymlinks: true });
}

void serve((request: PullRequest) => Workspace.use(TIMEOUT_SECONDS, (workspace) => pull(request, workspace)));
