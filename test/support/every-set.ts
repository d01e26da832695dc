import { Construct } from 'constructs';
import { GIT } from './constructs';
import { EVERY_SPEC } from './everything';
import {
  ArgoApplicationSet,
  ArgoApplicationsSync,
  ArgoCheck,
  ArgoChecks,
  ArgoDeletionOrder,
  ArgoGenerator,
  ArgoGeneratorOptions,
  ArgoRolloutType,
} from '../../src';

const selector = { matchLabels: { a: 'b' }, matchExpressions: [{ key: 'a', operator: 'In', values: ['b'] }] };
const tokenRef = { secretName: 'a', key: 'b' };
const caRef = { configMapName: 'a', key: 'b' };
const logins = { basicAuth: { username: 'a', passwordRef: tokenRef }, bearerToken: { tokenRef } };
const github = { api: 'a', tokenRef, appSecretName: 'a' };
const gitlab = { api: 'a', tokenRef, caRef, insecure: true };
const gitea = { api: 'a', owner: 'a', tokenRef, insecure: true };
const bitbucketServer = { api: 'a', project: 'a', ...logins, caRef, insecure: true };
const [allBranches, labels, paths] = [true, ['a'], [{ path: 'a', exclude: true }]];

function simpleGenerators(options: ArgoGeneratorOptions) {
  const polling = { ...options, values: { a: 'b' }, requeueAfterSeconds: 1 };
  return [
    ArgoGenerator.list({ ...options, elements: [{ a: 1 }], elementsYaml: '[]' }),
    ArgoGenerator.clusters({ ...options, selector, values: { a: 'b' }, flatList: true }),
    ArgoGenerator.git({ ...polling, url: GIT, revision: 'a', directories: paths, files: paths, pathParamPrefix: 'b' }),
    ArgoGenerator.clusterDecisionResource({ ...polling, configMapRef: 'a', name: 'a' }),
    ArgoGenerator.clusterDecisionResource({ configMapRef: 'a', labelSelector: selector }),
    ArgoGenerator.plugin({ ...polling, configMapRef: { name: 'a' }, input: { parameters: { a: [1] } } }),
    ArgoGenerator.scmProvider({
      ...polling,
      cloneProtocol: 'ssh',
      filters: [{ repositoryMatch: 'a', branchMatch: 'a', labelMatch: 'a', pathsExist: ['a'], pathsDoNotExist: ['a'] }],
      github: { ...github, organization: 'a', allBranches, excludeArchivedRepos: true },
      gitlab: {
        ...gitlab,
        group: 'a',
        allBranches,
        includeSubgroups: true,
        includeSharedProjects: false,
        includeArchivedRepos: true,
        topic: 'a',
      },
      gitea: { ...gitea, allBranches, excludeArchivedRepos: true },
      bitbucketServer: { ...bitbucketServer, allBranches },
      bitbucket: { owner: 'a', user: 'a', appPasswordRef: tokenRef, allBranches },
      azureDevops: { organization: 'a', teamProject: 'a', accessTokenRef: tokenRef, api: 'a', allBranches },
      awsCodeCommit: { region: 'a', role: 'a', tagFilters: [{ key: 'a', value: 'b' }], allBranches },
    }),
    ArgoGenerator.pullRequest({
      ...polling,
      continueOnRepoNotFoundError: true,
      filters: [{ branchMatch: 'a', targetBranchMatch: 'a', titleMatch: 'a' }],
      github: { ...github, owner: 'a', repo: 'a', labels },
      gitlab: { ...gitlab, project: 'a', labels, pullRequestState: 'opened' },
      gitea: { ...gitea, repo: 'a', labels },
      bitbucketServer: { ...bitbucketServer, repo: 'a' },
      bitbucket: { owner: 'a', repo: 'a', api: 'a', ...logins },
      azureDevops: { organization: 'a', project: 'a', repo: 'a', api: 'a', tokenRef, labels },
    }),
  ];
}

/** Sets that between them set every field: each generator, in each place, with each template. */
export function everySet(scope: Construct) {
  EVERY_SPEC.forEach((spec, i) => {
    const template = {
      ...spec,
      name: 'a-{{ .a }}',
      metadata: { labels: { a: 'b' }, annotations: { a: 'b' }, finalizers: ['a/b'], namespace: 'a' },
    };
    const options = { template, postSelector: selector };
    const simple = simpleGenerators(options);
    const pair = [ArgoGenerator.clusters(), ArgoGenerator.clusters()];
    const inner = [
      ...simple,
      ArgoGenerator.matrix({ generators: pair }),
      ArgoGenerator.merge({ generators: pair, mergeKeys: ['a'] }),
    ];
    const set = new ArgoApplicationSet(scope, `set-${i}`, {
      generators: [
        ...simple,
        ...[0, 2, 4, 6, 8].map((first) =>
          ArgoGenerator.matrix({ ...options, generators: inner.slice(first, first + 2) }),
        ),
        ArgoGenerator.merge({ ...options, generators: inner, mergeKeys: ['a'] }),
      ],
      template,
      goTemplateOptions: ['missingkey=zero'],
      templatePatch: '{}',
      applyNestedSelectors: true,
      syncPolicy: { preserveResourcesOnDeletion: true, applicationsSync: ArgoApplicationsSync.CREATE_ONLY },
      strategy: {
        type: ArgoRolloutType.ROLLING_SYNC,
        deletionOrder: ArgoDeletionOrder.REVERSE,
        rollingSync: { steps: [{ matchExpressions: selector.matchExpressions, maxUpdate: 0 }] },
      },
      preservedFields: { annotations: ['a'], labels },
      ignoreApplicationDifferences: [{ name: 'a', jsonPointers: ['/a'], jqPathExpressions: ['.a'] }],
    });
    // Argo CD ignores nested templates, and the finalizer undoes the preserving. Here only the fields matter.
    ArgoChecks.disable(set, ArgoCheck.GENERATOR, ArgoCheck.SET_DELETION);
  });
}
