export {
  ArgoApplication,
  ArgoApplicationOptions,
  ArgoApplicationProps,
  IArgoApplication,
} from './application/application';
export { ArgoHelmApplication, ArgoHelmApplicationProps } from './application/helm-application';
export { ArgoHelmOptions, ArgoHelmSourceProps, HelmFileParameter } from './application/helm-options';
export { ArgoHydrateTo, ArgoSourceHydrator, ArgoSyncSource } from './application/hydrator';
export { ArgoProject } from './application/project';
export {
  ArgoClusterResource,
  ArgoDestinationServiceAccount,
  ArgoGitIntegrity,
  ArgoGitIntegrityPolicy,
  ArgoGpgPolicy,
  ArgoGroupKind,
  ArgoIntegrityRepository,
  ArgoIgnoredOrphan,
  ArgoOrphanedResources,
  ArgoProjectProps,
  ArgoProjectRole,
  ArgoRoleToken,
  ArgoSignatureKey,
  ArgoSourceIntegrity,
  ArgoSyncWindow,
  ArgoSyncWindowKind,
} from './application/project-options';
export { ArgoSource } from './application/source';
export {
  ArgoDirectorySourceProps,
  ArgoGitSourceProps,
  ArgoJsonnet,
  ArgoJsonnetVariable,
  ArgoKustomizePatch,
  ArgoKustomizeReplica,
  ArgoKustomizeSourceProps,
  ArgoKustomizeTarget,
  ArgoPluginParameter,
  ArgoPluginSourceProps,
  ArgoPluginVariable,
  ArgoSourceOptions,
} from './application/source-options';
export {
  ArgoApplicationSpecOptions,
  ArgoDeletionPolicy,
  ArgoDestination,
  ArgoIgnoreDifference,
  ArgoInfo,
  ArgoSubscription,
  IArgoProject,
} from './application/spec-options';
export {
  ArgoAutomatedSync,
  ArgoBackoff,
  ArgoNamespaceMetadata,
  ArgoPropagationPolicy,
  ArgoProtection,
  ArgoRetry,
  ArgoSyncPolicy,
} from './application/sync-policy';
export { ArgoTrigger } from './application/triggers';
export { ArgoAppOfApps, ArgoAppOfAppsProps } from './composition/app-of-apps';
export { ArgoCdk8sApplication, ArgoCdk8sApplicationProps, ArgoOutputRepository } from './composition/cdk8s-application';
export { ArgoApplicationSet, ArgoApplicationSetProps } from './composition/set/application-set';
export { ArgoGenerator, ArgoMatrixGeneratorProps, ArgoMergeGeneratorProps } from './composition/set/generator';
export {
  ArgoClusterDecisionGeneratorProps,
  ArgoClusterGeneratorProps,
  ArgoConfigMapName,
  ArgoGeneratorOptions,
  ArgoGitGeneratorProps,
  ArgoGitPath,
  ArgoLabelRequirement,
  ArgoLabelSelector,
  ArgoListGeneratorProps,
  ArgoPluginGeneratorProps,
  ArgoPluginInput,
  ArgoPollingOptions,
  ArgoPullRequestFilter,
  ArgoPullRequestGeneratorProps,
  ArgoRepositoryFilter,
  ArgoScmProviderGeneratorProps,
} from './composition/set/generator-options';
export {
  ArgoAzureDevOpsPullRequests,
  ArgoAzureDevOpsRepositories,
  ArgoBasicAuth,
  ArgoBearerToken,
  ArgoBitbucketPullRequests,
  ArgoBitbucketRepositories,
  ArgoBitbucketServerAccess,
  ArgoBitbucketServerPullRequests,
  ArgoBitbucketServerRepositories,
  ArgoCodeCommitRepositories,
  ArgoConfigMapKey,
  ArgoGiteaAccess,
  ArgoGiteaPullRequests,
  ArgoGiteaRepositories,
  ArgoGitHubAccess,
  ArgoGitHubPullRequests,
  ArgoGitHubRepositories,
  ArgoGitLabAccess,
  ArgoGitLabPullRequests,
  ArgoGitLabRepositories,
  ArgoSecretKey,
  ArgoTagFilter,
} from './composition/set/providers';
export {
  ArgoApplicationSetOptions,
  ArgoApplicationSetSyncPolicy,
  ArgoApplicationsSync,
  ArgoDeletionOrder,
  ArgoIgnoreApplicationDifference,
  ArgoPreservedFields,
  ArgoRollingSync,
  ArgoRolloutStep,
  ArgoRolloutStrategy,
  ArgoRolloutType,
} from './composition/set/set-spec';
export {
  ArgoApplicationTemplate,
  ArgoTemplateMetadata,
  ArgoTemplateOptions,
  ArgoTemplateOverride,
} from './composition/set/template';
export { ArgoTemplate } from './composition/set/template-text';
export { ArgoCheck, ArgoChecks } from './core/check';
export { ArgoInstance, ArgoInstanceProps, ArgoTrackingMethod } from './core/instance';
export { ArgoResource } from './core/resource';
export { ArgoCrdsOnly, ArgoCrdsOnlyProps, ArgoCrdTerraformOptions, ArgoCrdTerraformResource } from './crds/crds-only';
export { ArgoCrdKind } from './crds/definitions';
export { ArgoCrdReleaseOptions, ArgoCrdSource } from './crds/source';
export { HelmChart } from './helm/chart';
export { HelmParameter, HelmRawParameterOptions } from './helm/parameter';
export { HelmValueFile } from './helm/value-file';
export { HelmValues, HelmValuesFormat } from './helm/values';
export { HelmBootstrap, HelmBootstrapTerraformOptions } from './ownership/bootstrap';
export { HelmOwned, HelmOwnedApplicationOptions, HelmOwnedProps } from './ownership/helm-owned';
export { ArgoSettings, ArgoSettingsOptions } from './settings/settings';
export { ArgoRenderOptions, ArgoTesting } from './testing/testing';
