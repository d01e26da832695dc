/** Says where each repository was read from, so that nobody takes a fetched branch for their working tree. */
import { Log } from './log';
import { Reading } from '../fetch/fetcher';
import { repositoryKey } from '../fetch/review';
import { ToolOptions, Tools, withTools } from '../render/tools';
import { quote } from '../util/errors';

export function withReportingTools<T>(options: ToolOptions, log: Log, work: (tools: Tools) => Promise<T>): Promise<T> {
  return withTools(options, async (tools) => {
    const result = await work(tools);
    reportReadings(tools.fetcher.readings, options, log);
    return result;
  });
}

export function reportReadings(readings: readonly Reading[], { repositories = {} }: ToolOptions, log: Log): void {
  const sorted = [...readings].sort((a, b) => (a.url + a.revision < b.url + b.revision ? -1 : 1));
  for (const { url, revision, folder } of sorted) {
    log.note(url, `${quote(revision)} was ${folder ? `read from ${folder}` : 'fetched'}`);
  }
  const used = new Set(readings.map(({ url }) => repositoryKey(url)));
  for (const url of Object.keys(repositories).filter((each) => !used.has(repositoryKey(each)))) {
    log.report({ level: 'warning', origin: { name: url }, cause: 'nothing was read from this address of --repo' });
  }
}
