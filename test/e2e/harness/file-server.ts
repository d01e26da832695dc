import * as path from 'path';
import { makeCertificate } from './certificate';
import { freePort, Processes } from './processes';
import { FIXTURES, scratch } from '../../support/files';

/** Serves a folder on loopback for one test file. It is a process of its own, since our library waits for downloads without yielding. */
export class FileServer {
  public url = '';
  private readonly home = scratch();
  /** For `SSL_CERT_FILE`, if the server has TLS. */
  public readonly certificate = path.join(this.home, 'tls.crt');
  private readonly processes = new Processes(this.home);

  constructor(
    public readonly folder = scratch(),
    scheme: 'http' | 'https' = 'http',
  ) {
    beforeAll(async () => {
      const port = await freePort();
      this.url = `${scheme}://127.0.0.1:${port}`;
      const tls = scheme === 'https' ? [this.certificate, path.join(this.home, 'tls.key')] : [];
      if (scheme === 'https') await makeCertificate(this.home);
      this.processes.start('files', process.execPath, [
        path.join(FIXTURES, 'file-server.js'),
        folder,
        `${port}`,
        ...tls,
      ]);
      await this.processes.ready('files', async () => expect(this.processes.log('files')).toContain('listening'));
    });
    afterAll(() => this.processes.stop());
  }

  /** The paths that were asked for. */
  public requests() {
    return this.processes.log('files').split('\n');
  }
}
