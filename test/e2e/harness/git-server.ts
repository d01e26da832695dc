import { spawn } from 'child_process';
import { once } from 'events';
import * as http from 'http';
import { AddressInfo } from 'net';
import { buffer } from 'stream/consumers';
import { GitRepository } from './repositories';

/** Serves a repository at `<origin>/team/config.git` through git's own HTTP backend, to those who log in. */
export class GitServer {
  public readonly repository = new GitRepository();
  public origin = '';

  constructor(private readonly login: { username: string; password: string }) {
    const server = http.createServer((request, response) => void this.answer(request, response));
    beforeAll(async () => {
      await once(server.listen(0, '127.0.0.1'), 'listening');
      this.origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    });
    afterAll(() => {
      server.closeAllConnections();
      server.close();
    });
  }

  private async answer(request: http.IncomingMessage, response: http.ServerResponse) {
    const expected = Buffer.from(`${this.login.username}:${this.login.password}`).toString('base64');
    if (request.headers.authorization !== `Basic ${expected}`) {
      response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end();
      return;
    }
    const { pathname, search } = new URL(request.url!, this.origin);
    const backend = spawn('git', ['http-backend'], {
      env: {
        PATH: process.env.PATH,
        GIT_PROJECT_ROOT: this.repository.folder,
        GIT_HTTP_EXPORT_ALL: '1',
        PATH_INFO: pathname.replace('/team/config.git', '/.git'),
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
        HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      },
    });
    request.pipe(backend.stdin);
    const output = await buffer(backend.stdout);
    const endOfHeaders = output.indexOf('\r\n\r\n');
    const lines = output.subarray(0, endOfHeaders).toString().split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    response.writeHead(parseInt(Status), headers).end(output.subarray(endOfHeaders + 4));
  }
}
