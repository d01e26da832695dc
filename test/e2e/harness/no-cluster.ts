import { scratchFile } from '../../support/files';

/** A kubeconfig for a cluster on loopback that does not exist. */
export function kubeconfigFor(host: string) {
  const config = {
    clusters: [{ name: 'absent', cluster: { server: `https://${host}` } }],
    users: [{ name: 'nobody', user: { token: 'none' } }],
    contexts: [{ name: 'absent', context: { cluster: 'absent', user: 'nobody' } }],
    'current-context': 'absent',
  };
  return scratchFile('config', JSON.stringify(config));
}
