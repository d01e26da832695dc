// Serves the charts in upstream/ as a Helm repository, so that the example needs no network.
import { execFileSync } from 'child_process';
import * as fs from 'fs';
import * as http from 'http';
import * as os from 'os';
import * as path from 'path';

const PORT = 8879;

function packCharts(): Map<string, Buffer> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'charts-'));
  execFileSync('helm', ['package', 'upstream/1.0.0', 'upstream/2.0.0', '--destination', folder]);
  execFileSync('helm', ['repo', 'index', folder]);
  const files = new Map(fs.readdirSync(folder).map((name) => [`/${name}`, fs.readFileSync(path.join(folder, name))]));
  fs.rmSync(folder, { recursive: true });
  return files;
}

const files = packCharts();
const server = http.createServer(({ url = '' }, response) => {
  response.statusCode = files.has(url) ? 200 : 404;
  response.end(files.get(url));
});
server.listen(PORT, '127.0.0.1', () => console.log(`Serving charts at http://127.0.0.1:${PORT}`));
