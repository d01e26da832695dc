import * as fs from 'fs';
import * as path from 'path';
import * as tar from 'tar';
import type { BuildRequest, EncodedFiles } from './chart-copy';
import { loadChartFiles } from './chart-loader';
import { Helm } from '../../fetch/helm';
import { serve } from '../../fetch/worker';
import { Workspace } from '../../fetch/workspace';
import { writeFiles } from '../../util/files';

const TIMEOUT_SECONDS = 300;

/** A chart's files once its dependencies are built. One input gives one output, so Terraform sees no change. */
async function build(request: BuildRequest, workspace: Workspace): Promise<EncodedFiles> {
  const root = workspace.newFolder();
  for (const [name, text] of Object.entries(request.files)) writeFiles(root, { [name]: Buffer.from(text, 'base64') });
  const chart = path.join(root, request.chart);
  const before = loadChartFiles(chart);
  await new Helm(workspace, request).buildDependencies(chart);

  const built: EncodedFiles = {};
  for (const [name, content] of Object.entries(loadChartFiles(chart))) {
    const isArchive = /^charts\/[^/]+\.tgz$/.test(name);
    // The only other new file is a lock, which holds the time of day.
    if (!isArchive && !(name in before)) continue;
    const stable = isArchive ? withoutTimes(path.join(chart, name), workspace) : content;
    built[name] = stable.toString('base64');
  }
  return built;
}

/** Helm packs a `file://` dependency with the time of day. */
function withoutTimes(archive: string, workspace: Workspace): Buffer {
  const cwd = workspace.newFolder();
  tar.extract({ file: archive, cwd, sync: true });
  const names = fs.readdirSync(cwd, { recursive: true, encoding: 'utf8' }).sort();
  const files = names.filter((name) => fs.lstatSync(path.join(cwd, name)).isFile());
  tar.create({ file: archive, cwd, sync: true, gzip: true, portable: true, noMtime: true }, files);
  return fs.readFileSync(archive);
}

void serve((request: BuildRequest) => Workspace.use(TIMEOUT_SECONDS, (workspace) => build(request, workspace)));
