/** The spec of the policy for all of a set's Applications. It finds the release from the Application's name. */
import { NamePattern } from './name-pattern';
import {
  BY_ARGO_CD,
  cel,
  hasNoOtherRelease,
  hasOwnTrackingId,
  instanceLabel,
  IS_CRD,
  isListedCrdOr,
  marksPatch,
  NOT_A_HOOK,
  ON_EVERY_WRITE,
  TRACKING_ID,
} from './policy';
import { commonRelease, releasesOfSet, SetRelease, trackedNamesOf } from './set-releases';
import { SetEntry } from '../../model/entry';
import { ArgoTrackingMethod, trackedName } from '../../model/instance';
import { Inventory } from '../../model/inventory';

/** Applications' names and their release. Those of another set or Application have none. */
interface Rule {
  readonly application: NamePattern;
  readonly release?: SetRelease;
}

const APPLICATION = 'variables.application';
const RELEASE = { name: 'variables.release[0]', namespace: 'variables.release[1]' };
const NO_RELEASE = '["", ""]';

export function setPolicySpec(set: SetEntry, inventory: Inventory, crdNames: readonly string[]): object {
  const releases = releasesOfSet(set);
  const isByLabel = set.instance.trackingMethod === ArgoTrackingMethod.LABEL;
  const label = instanceLabel(set.instance);
  const isTracked = isByLabel ? `${label} != "" && ${BY_ARGO_CD}` : hasOwnTrackingId('id.split(":")[0] + ":"');

  const rules = rulesFor(releases, otherNamesBeside(set, inventory));
  const candidates = `[\n${rules.map(candidateOf).join(',\n')},\n${NO_RELEASE}\n]`;
  const byName = `${candidates}.filter(release, size(release) > 0)[0]`;
  const release = crdNames.length > 0 ? `${IS_CRD} ? ${pairOf(releaseForCrds(releases))} :\n${byName}` : byName;
  const patch = `${RELEASE.name} != "" &&\n${hasNoOtherRelease(RELEASE)}\n? ${marksPatch(RELEASE)}\n: []`;

  return {
    ...ON_EVERY_WRITE,
    matchConditions: [{ name: 'applied-by-argo-cd', expression: isListedCrdOr(crdNames, isTracked) }, NOT_A_HOOK],
    variables: [
      { name: 'application', expression: isByLabel ? label : `${TRACKING_ID}.split(":")[0]` },
      { name: 'release', expression: release },
    ],
    mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression: patch } }],
  };
}

/** A CRD does not say which Application it came from. */
export function releaseForCrds(releases: readonly SetRelease[]): SetRelease {
  const common = commonRelease(releases);
  if (common) return common;
  const cause = 'crdNames needs one release for all of its Applications, since Argo CD does not track CRDs';
  throw new Error(`${cause}; make releaseName and destination.namespace literal`);
}

function otherNamesBeside(set: SetEntry, { applications, sets }: Inventory): NamePattern[] {
  return [
    ...applications.map(({ manifest, instance }) => new NamePattern(trackedName(manifest.metadata, instance))),
    ...sets.filter(({ origin }) => origin !== set.origin).flatMap(trackedNamesOf),
  ];
}

/** The first rule that matches counts, so the closest comes first: `web-ui-{{ .name }}` before `web-{{ .name }}`. */
function rulesFor(releases: readonly SetRelease[], otherNames: readonly NamePattern[]): Rule[] {
  const own = releases.map((release) => ({ application: release.application, release }));
  const rivals = otherNames.filter((other) => own.some(({ application }) => isNarrower(other, application)));
  const rules: Rule[] = [...own, ...rivals.map((application) => ({ application }))];
  const closeness = ({ application }: Rule): number =>
    application.isLiteral ? Number.MAX_SAFE_INTEGER : application.fixedText.length;
  return rules.sort((a, b) => closeness(b) - closeness(a));
}

/** Whether `other` has names that match `own` too, and says more about them. */
function isNarrower(other: NamePattern, own: NamePattern): boolean {
  if (own.isLiteral) return false;
  if (other.isLiteral) return new RegExp(own.regex).test(other.template);
  const startsAgree = other.prefix.startsWith(own.prefix) || own.prefix.startsWith(other.prefix);
  const endsAgree = other.suffix.endsWith(own.suffix) || own.suffix.endsWith(other.suffix);
  return startsAgree && endsAgree && other.fixedText.length > own.fixedText.length;
}

function candidateOf({ application, release }: Rule): string {
  const matches = application.isLiteral
    ? `${APPLICATION} == ${cel(application.template)}`
    : `${APPLICATION}.matches(${cel(application.regex)})`;
  return `${matches} ? ${release ? pairOf(release) : NO_RELEASE} : []`;
}

function pairOf({ application, name, namespace }: SetRelease): string {
  const end = `size(${APPLICATION}) - ${application.suffix.length}`;
  const middle = `${APPLICATION}.substring(${application.prefix.length}, ${end})`;
  const textOf = ({ isLiteral, prefix, suffix }: NamePattern): string =>
    isLiteral ? cel(prefix) : `${cel(prefix)} + ${middle} + ${cel(suffix)}`;
  return `[${textOf(name)}, ${textOf(namespace)}]`;
}
