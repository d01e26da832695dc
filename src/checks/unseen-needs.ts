/** Sets whose needs `allowWhatIsUsed` cannot see, in a project that relies on it. */
import { Problems } from './check';
import { Judge, knownDestinationOf } from './project-users';
import { repositoriesOf } from '../model/application';
import { ProjectEntry, SetEntry } from '../model/entry';
import { Problem, warning } from '../model/finding';
import { generatedSpecsOf, isGenerated } from '../model/generated';
import { isNoTemplate, PlacedSpec } from '../model/specs';

export function* checkUnseenNeeds(user: PlacedSpec, { project, rules, secrets }: Judge): Problems {
  const derivedLists = project.declared?.derivedLists ?? [];
  if (derivedLists.length === 0 || user.entry.manifest.kind !== 'ApplicationSet') return;
  // What a set generates says more than its template.
  if (!isGenerated(user) && generatedSpecsOf(user.entry as SetEntry).length > 0) return;

  const mayBeForbidden = (url: string): boolean => !isNoTemplate(url) || !rules.permitsRepository(url);
  const unseenRepositories = repositoriesOf(user.spec).filter((url) => !user.isKnown(url));
  if (derivedLists.includes('sourceRepos') && unseenRepositories.some(mayBeForbidden)) {
    yield unseen(project, 'repositories', 'sourceRepos');
  }

  const destination = JSON.stringify(user.spec.destination);
  if (!derivedLists.includes('destinations') || user.isKnown(destination)) return;
  const clusters = secrets.clustersAt(user.spec.destination);
  const isSaidAlready = !rules.permitsDestination(knownDestinationOf(user, clusters));
  const asWritten = knownDestinationOf({ ...user, isKnown: isNoTemplate }, clusters);
  const isAllowedAsWritten = isNoTemplate(destination) && rules.permitsDestination(asWritten);
  if (!isSaidAlready && !isAllowedAsWritten) yield unseen(project, 'destinations', 'destinations');
}

function unseen({ origin }: ProjectEntry, what: string, list: string): Problem {
  const cause = `allowWhatIsUsed cannot tell at synth which ${what} this set needs`;
  return warning([], cause, `list them, or a pattern, in ${list} of the project ${origin.name}`);
}
