import * as path from 'path';
import { answers, freePort, Processes } from './processes';
import { FIXTURES, scratch } from '../../support/files';

/** Serves a folder on loopback for one test file. It is a process of its own, since our library waits for downloads without yielding. */
export class FileServer {
  public url = '';
  private readonly processes = new Processes(scratch());

  constructor(public readonly folder = scratch()) {
    beforeAll(async () => {
      const port = await freePort();
      this.url = `http://127.0.0.1:${port}`;
      this.processes.start('files', process.execPath, [path.join(FIXTURES, 'file-server.js'), folder, `${port}`]);
      await this.processes.ready('files', () => answers(this.url));
    });
    afterAll(() => this.processes.stop());
  }

  /** The paths that were asked for. */
  public requests() {
    return this.processes.log('files').split('\n');
  }
}
