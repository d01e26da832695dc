import { checkCascades } from './cascade';
import {
  acrossObjects,
  Check,
  forEachObject,
  forEachProject,
  forEachSecret,
  forEachSet,
  forEachSpec,
  PlacedProblems,
} from './check';
import { checkBatchesDeployedTwice, checkSelfManagement } from './claims';
import { checkCluster, checkDuplicateClusters, checkUnknownClusters } from './cluster';
import { checkDependencies, checkOrderingSettings } from './dependency';
import { checkDestination } from './destination';
import { checkDuplicateNames, checkDuplicateReleases } from './duplicates';
import { checkGenerators } from './generator';
import { checkReleaseNames, checkValues } from './helm';
import { checkIgnoreDifferences } from './ignore-differences';
import { checkMetadata, checkNamesInSpec, checkSecretLabels, checkTrackedName } from './metadata';
import { checkObjectSize } from './object-size';
import { checkProject, checkWindowDurations } from './project';
import { checkProjectUsers } from './project-users';
import {
  checkDuplicateRepositories,
  checkInheritedSettings,
  checkRepository,
  checkRepositoryUsers,
} from './repository';
import { checkCiphertexts, checkSharedCiphertexts } from './sealed-secret';
import { checkSecret, checkSecretVersions } from './secret';
import { checkSecretWaves } from './secret-waves';
import { checkSetDeletion } from './set-deletion';
import { checkSources } from './source';
import { checkRefs } from './source-ref';
import { checkBackoff, checkSyncOptions } from './sync-policy';
import { checkTemplateTexts } from './template';
import { checkTemplateUse } from './template-use';
import { checkUrlPasswords } from './url-password';
import { checkVersions } from './version';
import { checkVersionNotice } from './version-notice';
import { ArgoCheck } from '../model/check-names';
import { Finding, isSwitchedOn } from '../model/finding';
import { Inventory } from '../model/inventory';

/** Every check of manifests. Synth and the commands all run this list. */
export const CHECKS: readonly Check[] = [
  forEachObject(ArgoCheck.METADATA, checkMetadata),
  forEachSpec(ArgoCheck.METADATA, checkNamesInSpec),
  forEachObject(ArgoCheck.TRACKING_LABEL, checkTrackedName),
  forEachObject(ArgoCheck.OBJECT_SIZE, checkObjectSize),
  forEachObject(ArgoCheck.VERSION, checkVersions),
  forEachObject(ArgoCheck.URL_PASSWORD, checkUrlPasswords),

  forEachSpec(ArgoCheck.SOURCE, checkSources),
  forEachSpec(ArgoCheck.SOURCE_REF, checkRefs),
  forEachSpec(ArgoCheck.RELEASE_NAME, checkReleaseNames),
  forEachSpec(ArgoCheck.VALUES, checkValues),
  forEachSpec(ArgoCheck.DESTINATION, checkDestination),
  forEachSpec(ArgoCheck.SYNC_OPTION, checkSyncOptions),
  forEachSpec(ArgoCheck.DURATION, checkBackoff),
  forEachSpec(ArgoCheck.IGNORE_DIFFERENCES, checkIgnoreDifferences),
  forEachSpec(ArgoCheck.VERSION_NOTICE, checkVersionNotice),

  forEachSet(ArgoCheck.GENERATOR, checkGenerators),
  forEachSet(ArgoCheck.TEMPLATE, checkTemplateTexts),
  forEachSet(ArgoCheck.TEMPLATE, checkTemplateUse),
  forEachSet(ArgoCheck.SET_DELETION, checkSetDeletion),

  forEachProject(ArgoCheck.PROJECT, checkProject),
  forEachProject(ArgoCheck.DURATION, checkWindowDurations),

  forEachSecret(ArgoCheck.METADATA, checkSecretLabels),
  forEachSecret(ArgoCheck.VERSION, checkSecretVersions),
  forEachSecret(ArgoCheck.SECRET, checkSecret),
  forEachSecret(ArgoCheck.SECRET, checkRepository),
  forEachSecret(ArgoCheck.SECRET, checkCluster),
  forEachSecret(ArgoCheck.SECRET, checkCiphertexts),

  acrossObjects(ArgoCheck.DUPLICATE_NAME, checkDuplicateNames),
  acrossObjects(ArgoCheck.DUPLICATE_RELEASE, checkDuplicateReleases),
  acrossObjects(ArgoCheck.PROJECT, checkProjectUsers),
  acrossObjects(ArgoCheck.DEPENDENCY, checkDependencies),
  acrossObjects(ArgoCheck.ORDERING_SETTINGS, checkOrderingSettings),
  acrossObjects(ArgoCheck.CASCADE, checkCascades),
  acrossObjects(ArgoCheck.CHART_CLAIMED_TWICE, checkBatchesDeployedTwice),
  acrossObjects(ArgoCheck.SELF_MANAGEMENT, checkSelfManagement),
  acrossObjects(ArgoCheck.DUPLICATE_NAME, checkDuplicateClusters),
  acrossObjects(ArgoCheck.UNKNOWN_CLUSTER, checkUnknownClusters),
  acrossObjects(ArgoCheck.SECRET, checkDuplicateRepositories),
  acrossObjects(ArgoCheck.SECRET, checkInheritedSettings),
  acrossObjects(ArgoCheck.SECRET, checkRepositoryUsers),
  acrossObjects(ArgoCheck.SECRET, checkSharedCiphertexts),
  acrossObjects(ArgoCheck.SECRET, checkSecretWaves),
];

export const LOCAL_CHECKS = CHECKS.filter(({ isLocal }) => isLocal);

/** All that the checks find and that is not switched off. */
export function runChecks(inventory: Inventory, checks: readonly Check[] = CHECKS): Finding[] {
  return checks.flatMap((check) => findingsOf(check.name, check.run(inventory)));
}

/** The problems of one check, without those that are switched off. */
export function findingsOf(check: ArgoCheck, problems: PlacedProblems): Finding[] {
  const findings: Finding[] = [];
  for (const problem of problems) {
    const finding = { ...problem, check };
    if (isSwitchedOn(finding)) findings.push(finding);
  }
  return findings;
}
