import { sign, X509Certificate } from 'crypto';
import { once } from 'events';
import * as fs from 'fs';
import * as https from 'https';
import { AddressInfo } from 'net';
import * as path from 'path';
import { Registry, REGISTRY_LOGIN } from './registry';

/** Gives tokens for a registry to whoever has its password. It runs in this process, so its client must not block that. */
export async function startTokenServer({ folder, certificate }: Registry) {
  const key = fs.readFileSync(path.join(folder, 'tls.key'));
  const cert = fs.readFileSync(certificate);
  const login = Buffer.from(`${REGISTRY_LOGIN.username}:${REGISTRY_LOGIN.password}`).toString('base64');

  const server = https.createServer({ key, cert }, (request, response) => {
    if (request.headers.authorization !== `Basic ${login}`) return response.writeHead(401).end();
    const query = new URL(request.url!, 'https://localhost').searchParams;
    const [type, name, action] = query.get('scope')!.split(':');
    const header = { alg: 'RS256', typ: 'JWT', x5c: [new X509Certificate(cert).raw.toString('base64')] };
    const exp = Math.round(Date.now() / 1000) + 600;
    const claims = { iss: 'test', aud: query.get('service'), exp, access: [{ type, name, actions: [action] }] };
    const signed = [header, claims].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
    const signature = sign('sha256', Buffer.from(signed), key).toString('base64url');
    return response.end(JSON.stringify({ token: `${signed}.${signature}` }));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `https://localhost:${(server.address() as AddressInfo).port}/token`;
}
