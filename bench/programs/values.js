/** About 2 KB of YAML, shaped like a web chart's values. */
exports.valuesFor = (i) => ({
  replicaCount: 1 + (i % 3),
  image: { repository: `registry.example.com/team/app-${i}`, tag: `1.${i}.0`, pullPolicy: 'IfNotPresent' },
  service: { type: 'ClusterIP', port: 8080 },
  resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '512Mi' } },
  ingress: {
    enabled: true,
    annotations: { 'cert-manager.io/cluster-issuer': 'letsencrypt' },
    hosts: [{ host: `app-${i}.example.com`, paths: [{ path: '/', pathType: 'Prefix' }] }],
  },
  env: Array.from({ length: 20 }, (_, n) => ({
    name: `SETTING_NUMBER_${n}`,
    value: `value-${i}-${n}-of-some-usual-length`,
  })),
  probes: { liveness: { path: '/healthz', periodSeconds: 10 }, readiness: { path: '/ready', periodSeconds: 5 } },
  nodeSelector: { 'kubernetes.io/os': 'linux' },
});

exports.specFor = (i) => ({
  project: 'default',
  destination: { server: 'https://kubernetes.default.svc', namespace: `app-${i}` },
  source: {
    repoURL: 'https://charts.example.com',
    chart: 'web',
    targetRevision: '1.0.0',
    helm: { valuesObject: exports.valuesFor(i) },
  },
  syncPolicy: { automated: { prune: true }, syncOptions: ['CreateNamespace=true'] },
});
