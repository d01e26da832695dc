import { Construct } from 'constructs';
import { CHART, GIT } from './constructs';
import {
  ArgoApplication,
  ArgoApplicationSpecOptions,
  ArgoDeletionPolicy,
  ArgoProject,
  ArgoPropagationPolicy,
  ArgoSource,
  ArgoSourceHydrator,
  ArgoSourceOptions,
  ArgoSyncWindowKind,
  HelmChart,
  HelmParameter,
  HelmValueFile,
  HelmValuesFormat,
  ArgoCheck,
} from '../../src';
import { Validation } from '../../src/synth/validation';
import { formatPath } from '../../src/util/errors';

/** Props that between them set every field of a spec. */

const OPTIONS: ArgoApplicationSpecOptions = {
  project: ArgoProject.fromName('team'),
  destination: { server: 'https://cluster.example.com', namespace: 'web' },
  syncPolicy: {
    automated: { prune: true, selfHeal: true, allowEmpty: true, enabled: true },
    retry: { limit: 3, refresh: true, backoff: { duration: '5s', factor: 2, maxDuration: '1m' } },
    createNamespace: true,
    managedNamespaceMetadata: { labels: { a: 'b' }, annotations: { a: 'b' } },
    prunePropagationPolicy: ArgoPropagationPolicy.BACKGROUND,
  },
  info: [{ name: 'a', value: 'b' }],
  links: { runbook: 'https://wiki.example.com' },
  subscriptions: [{ trigger: 'on-sync-failed', service: 'slack', recipients: ['ops'] }],
  ignoreDifferences: [
    {
      group: 'apps',
      kind: 'Deployment',
      name: 'a',
      namespace: 'b',
      jsonPointers: ['/spec'],
      jqPathExpressions: ['.a'],
      managedFieldsManagers: ['a'],
    },
  ],
  deletionPolicy: ArgoDeletionPolicy.CASCADE,
  revisionHistoryLimit: 0,
};

function sources(extras: ArgoSourceOptions) {
  const location = { url: GIT, revision: 'main', path: 'web', ...extras };
  const variables = [{ name: 'a', value: 'b', code: true }];
  const capabilities = { kubeVersion: '1.34.0', apiVersions: ['v1'] };
  const chart = HelmChart.fromGit(GIT, 'web', 'main');
  return [
    ArgoSource.directory({
      ...location,
      recurse: true,
      include: '*',
      exclude: 'a',
      jsonnet: { extVars: variables, tlas: variables, libs: ['a'] },
    }),
    ArgoSource.plugin({
      ...location,
      pluginName: 'a',
      env: [{ name: 'a', value: 'b' }],
      parameters: [{ name: 'a', stringValue: 'b', arrayValue: ['c'], mapValue: { d: 'e' } }],
    }),
    ArgoSource.kustomize({
      ...location,
      ...capabilities,
      namePrefix: 'a',
      nameSuffix: 'b',
      namespace: 'c',
      images: ['a=b'],
      replicas: [{ name: 'a', count: 0 }],
      patches: [
        {
          patch: 'a',
          path: 'b',
          options: { a: true },
          target: {
            group: 'a',
            version: 'b',
            kind: 'c',
            name: 'd',
            namespace: 'e',
            labelSelector: 'f',
            annotationSelector: 'g',
          },
        },
      ],
      components: ['a'],
      ignoreMissingComponents: true,
      commonLabels: { a: 'b' },
      forceCommonLabels: true,
      labelWithoutSelector: true,
      labelIncludeTemplates: true,
      commonAnnotations: { a: 'b' },
      forceCommonAnnotations: true,
      commonAnnotationsEnvsubst: true,
      kustomizeVersion: 'v5',
    }),
    ArgoSource.helm({
      ...extras,
      ...capabilities,
      chart,
      values: { a: 1 },
      valuesFormat: HelmValuesFormat.OBJECT,
      releaseName: 'a',
      releaseNamespace: 'b',
      valueFiles: [HelmValueFile.inChart('a')],
      ignoreMissingValueFiles: true,
      parameters: [HelmParameter.literal(['a'], 'b')],
      fileParameters: [{ name: 'c', file: HelmValueFile.inChart('d') }],
      skipCrds: true,
      skipTests: true,
      skipSchemaValidation: true,
      passCredentials: true,
      helmVersion: 'v3',
    }),
    ArgoSource.helm({ chart, values: { a: null } }),
  ];
}

const hydrate = (drySource: ArgoSource): ArgoSourceHydrator => ({
  drySource,
  syncSource: { targetBranch: 'a', path: 'b', url: GIT },
  hydrateTo: { targetBranch: 'c' },
});
const listed = [...sources({ name: 'a', ref: 'b', tagPrefix: 'c' }), ArgoSource.helm({ chart: CHART })];

export const EVERY_SPEC = [
  ...listed.map((source) => ({ ...OPTIONS, sources: [source] })),
  ...listed.map((source) => ({ destination: { name: 'prod' }, sources: [source], alwaysListSources: true })),
  ...sources({}).map((source) => ({ sourceHydrator: hydrate(source) })),
];

export function everyApplication(scope: Construct) {
  return EVERY_SPEC.map((props, i) => new ArgoApplication(scope, `app-${i}`, props));
}

export function everyProject(scope: Construct) {
  const named = [{ group: 'a', kind: 'B', name: 'c' }];
  const kinds = [{ kind: 'B' }];
  const selectors = { applications: ['a'], namespaces: ['b'], clusters: ['c'], andOperator: true };
  new ArgoProject(scope, 'team', {
    description: 'a',
    sourceRepos: ['*'],
    destinations: [{ server: '*', name: '*', namespace: '*' }],
    sourceNamespaces: ['a'],
    clusterResourceWhitelist: named,
    clusterResourceBlacklist: named,
    namespaceResourceWhitelist: kinds,
    namespaceResourceBlacklist: kinds,
    permitOnlyProjectScopedClusters: true,
    destinationServiceAccounts: [{ server: '*', namespace: '*', defaultServiceAccount: 'a' }],
    roles: [
      {
        name: 'a',
        description: 'b',
        groups: ['c'],
        policies: ['p, proj:team:a, logs, get, team/*, allow'],
        jwtTokens: [{ issuedAt: 1, expiresAt: 2, id: 'a' }],
      },
    ],
    syncWindows: [
      {
        kind: ArgoSyncWindowKind.ALLOW,
        schedule: '* * * * *',
        duration: '1h',
        timeZone: 'UTC',
        manualSync: true,
        syncOverrun: true,
        description: 'a',
        ...selectors,
      },
    ],
    orphanedResources: { warn: true, ignore: named },
    signatureKeys: [{ keyId: 'A' }],
    sourceIntegrity: { git: { policies: [{ repos: [{ url: '*' }], gpg: { mode: 'head', keys: ['A'] } }] } },
  });
}

/** The path of every field in some data, with `[]` for a list. */
export function fieldsOf(value: unknown, at: string): string[] {
  if (Array.isArray(value)) return [at, ...value.flatMap((item) => fieldsOf(item, `${at}[]`))];
  return [
    at,
    ...Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, item]) =>
      fieldsOf(item, `${at}.${key}`),
    ),
  ];
}

/** The fields that a synth refuses as newer than the instance. */
export function refusedAsTooNew(scope: Construct) {
  const findings = Validation.of(scope).findings();
  const fields = findings.filter(({ rule }) => rule === ArgoCheck.VERSION).map(({ at }) => at!);
  // An oci:// address and a sync option are new values of old fields.
  const ofFields = fields.filter(
    (at) => !at.includes('syncOptions') && !(at.at(-1) === 'repoURL' && !at.includes('syncSource')),
  );
  return [...new Set(ofFields.map((at) => formatPath(at).replace(/\[\d+\]/g, '[]')))];
}
