import * as fs from 'fs';
import * as path from 'path';
import { pathToFileURL } from 'url';
import { parse } from 'yaml';
import { FileServer } from './file-server';
import { HELMS, toolEnv } from './tools';
import { Files, FIXTURES, readFiles, scratch, writeFiles } from '../../support/files';
import { run } from '../../support/programs';

export const ECHO_CHART = path.join(FIXTURES, 'echo-chart');

/** The files of a chart that writes its `.Values` into a ConfigMap, which is named after the release. */
export function echoChart(name = 'echo', more: Files = {}, version = '1.0.0'): Files {
  const files = readFiles(ECHO_CHART);
  return { ...files, 'Chart.yaml': JSON.stringify({ ...parse(files['Chart.yaml']), name, version }), ...more };
}

export function under(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [path.join(folder, name), content]));
}

export class HelmRepository extends FileServer {
  public async publish(...charts: Files[]) {
    const options = { env: toolEnv() };
    await run(
      HELMS[0].helm,
      ['package', '--destination', this.folder, ...charts.map((files) => scratch(files))],
      options,
    );
    await run(HELMS[0].helm, ['repo', 'index', this.folder, '--url', this.url], options);
  }
}

/** A git repository on disk, with the branch `main`. */
export class GitRepository {
  public readonly folder = scratch();
  public readonly url = pathToFileURL(this.folder).href;

  public git(...args: string[]) {
    return run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], { cwd: this.folder });
  }

  /** Commits these files and whatever else has changed in the folder, and gives the commit. */
  public async commit(files: Files = {}) {
    if (!fs.existsSync(path.join(this.folder, '.git'))) await this.git('init', '--initial-branch=main');
    writeFiles(this.folder, files);
    await this.git('add', '--all');
    await this.git('commit', '--allow-empty', '--message=change');
    return (await this.git('rev-parse', 'HEAD')).trim();
  }
}
