import { run } from '../../support/programs';

/** Writes a self-signed `tls.crt` for loopback, and its `tls.key`. */
export function makeCertificate(folder: string) {
  const names = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=IP:127.0.0.1,DNS:localhost'];
  const newKey = ['-newkey', 'rsa:2048', '-nodes', '-keyout', 'tls.key'];
  return run('openssl', ['req', '-x509', ...newKey, ...names, '-out', 'tls.crt'], { cwd: folder });
}
