import * as fs from 'fs';
import * as path from 'path';
import { ChartLocation } from '../helm/chart';
import { sha256 } from '../util/digest';
import { publishFolder } from '../util/files';

/** Keeps unpacked charts from one run to the next, each with a digest of its files. */
export class ChartCache {
  constructor(private readonly folder: string) {}

  /** Copies a chart out, and says whether it could. One that is damaged is dropped. */
  public restore(location: ChartLocation, target: string): boolean {
    const entry = this.entryOf(location);
    if (!fs.existsSync(entry)) return false;
    try {
      fs.cpSync(path.join(entry, 'chart'), target, { recursive: true });
      if (digestOf(target) === fs.readFileSync(path.join(entry, 'sha256'), 'utf8')) return true;
    } catch {
      // A missing file is damage too.
    }
    fs.rmSync(entry, { recursive: true, force: true });
    return false;
  }

  public keep(location: ChartLocation, chart: string): void {
    publishFolder(this.entryOf(location), (draft) => {
      fs.cpSync(chart, path.join(draft, 'chart'), { recursive: true });
      fs.writeFileSync(path.join(draft, 'sha256'), digestOf(chart));
    });
  }

  private entryOf({ repoURL, chart, targetRevision }: ChartLocation): string {
    const key = sha256(JSON.stringify([repoURL, chart, targetRevision]));
    return path.resolve(this.folder, 'charts-v2', key.slice(0, 32));
  }
}

function digestOf(folder: string): string {
  const names = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  const files = names.filter((name) => !fs.lstatSync(path.join(folder, name)).isDirectory());
  return sha256(JSON.stringify(files.map((name) => [name, sha256(fs.readFileSync(path.join(folder, name)))])));
}
