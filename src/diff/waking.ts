/** An Application that has not changed must still be rendered if the change may reach its objects. */
import { Deployer } from './deployer';
import { Forecast } from './fates/forecast';
import { projectIdOf } from './fates/reach';
import { Identity, isKind } from './identity';
import { wordsNewlyForbidden } from './narrowing';
import { groupBy, uniqueBy } from '../util/collections';
import { memoizeByText } from '../util/memoize';

const BUILT_IN_GROUP = /^\w*$|\.k8s\.io$|^argoproj\.io$/;

/** The ids of those that are put off and matter after all. */
export function applicationsToWake({ sides, holdings, departures }: Forecast): string[] {
  const [before, after] = [holdings.on(sides.base), holdings.on(sides.head)];
  const arriving = [...after.values()].map(([held]) => held).filter(({ id }) => !before.has(id));
  const leaving = [...departures.values()].map(({ held }) => held);
  const moving = oneOfEachPlace([...arriving, ...leaving].map(({ identity }) => identity));

  const deleted = [...departures.values()]
    .filter(({ fate }) => fate.action === 'delete')
    .map(({ held }) => held.identity);
  const losingNamespaces = new Set(deleted.filter((each) => isKind(each, 'Namespace')).map(({ cluster }) => cluster));

  const rendered = [...before.values(), ...after.values()].map(([{ identity }]) => identity);
  const customKinds = [
    ...groupBy(
      rendered.filter(({ group }) => !BUILT_IN_GROUP.test(group)),
      ({ kind }) => kind,
    ).keys(),
  ];

  const forbiddenBy = memoizeByText((id) => wordsNewlyForbidden(before.get(id)?.[0].object, after.get(id)?.[0].object));
  const newlyForbidden = (application: Deployer): string[] => forbiddenBy(projectIdOf(application));

  const matters = (application: Deployer): boolean =>
    losingNamespaces.has(application.destination) ||
    moving.some((identity) => mayAlsoDeploy(application, identity)) ||
    customKinds.some((kind) => mayDefine(application, kind)) ||
    newlyForbidden(application).some((word) => mentions(application, word));
  return [...sides.base.deployers.values()].filter((each) => each.isPutOff && matters(each)).map(({ id }) => id);
}

function oneOfEachPlace(identities: readonly Identity[]): Identity[] {
  return uniqueBy(identities, ({ cluster, kind, namespace }) => JSON.stringify([cluster, kind, namespace]));
}

function mayAlsoDeploy(application: Deployer, { cluster, kind, namespace }: Identity): boolean {
  return application.destination === cluster && mentions(application, namespace) && mentions(application, kind);
}

/** A CRD says whether its objects have a namespace, and so which objects are one. */
function mayDefine(application: Deployer, kind: string): boolean {
  return mentions(application, 'CustomResourceDefinition') && mentions(application, kind);
}

function mentions({ footprint }: Deployer, word: string): boolean {
  return word === '' || footprint!.mayMention(new RegExp(`\\b${word.replace(/[^\w-]/g, '.')}\\b`));
}
