import { Problems } from './check';
import { parseSchedule, Schedule } from '../model/cron';
import { ProjectEntry } from '../model/entry';
import { ArgoSyncWindow } from '../model/fields/project';
import { error, warning } from '../model/finding';
import { predates } from '../model/instance';
import { isGoDuration } from '../model/names';
import { messageOf, quote } from '../util/errors';
import { KeyPath } from '../util/json';

const SELECTORS = ['applications', 'namespaces', 'clusters'] as const;
const ZONE_FIX = 'write a name such as "Europe/Paris" or "UTC"';

function windowsOf({ manifest }: ProjectEntry): { window: ArgoSyncWindow; at: KeyPath }[] {
  return (manifest.spec.syncWindows ?? []).map((window, index) => ({ window, at: ['spec', 'syncWindows', index] }));
}

export function* checkWindowDurations(project: ProjectEntry): Problems {
  for (const { window, at } of windowsOf(project)) {
    if (isGoDuration(window.duration)) continue;
    const cause = `the sync window's duration ${quote(window.duration)} is no duration`;
    yield error([...at, 'duration'], cause, 'write it as "30m" or "48h"');
  }
}

export function* checkSchedules(project: ProjectEntry): Problems {
  for (const { window, at } of windowsOf(project)) yield* checkSchedule(window.schedule, [...at, 'schedule']);
}

function* checkSchedule(text: string, at: KeyPath): Problems {
  const subject = `the sync window's schedule ${quote(text)}`;
  let schedule: Schedule;
  try {
    schedule = parseSchedule(text);
  } catch (failure) {
    const cause = `${subject} stops every sync that the window applies to, since ${messageOf(failure)}`;
    yield error(at, cause, 'write five cron fields, such as "0 22 * * 1-5"');
    return;
  }
  if (schedule.timeZone && !isTimeZone(schedule.timeZone)) {
    yield warning(at, `${subject} has an unknown time zone, which stops every sync that it applies to`, ZONE_FIX);
  } else if (!schedule.everComes) {
    yield warning(at, `${subject} never comes, and Argo CD then takes the window for always open`, 'correct the date');
  }
}

export function* checkTimeZones(project: ProjectEntry): Problems {
  for (const { window, at } of windowsOf(project)) {
    if (!window.timeZone || isTimeZone(window.timeZone)) continue;
    const cause = `the sync window's time zone ${quote(window.timeZone)} is unknown, so Argo CD uses UTC`;
    yield warning([...at, 'timeZone'], cause, ZONE_FIX);
  }
}

/** Go looks a zone up as a file, so it minds the case of letters, and has none of the short names that Node adds. */
function isTimeZone(name: string): boolean {
  if (/^[A-Z]{3}$/.test(name)) return /^(UTC|UCT|GMT|[CEMW]ET|[EHM]ST|PRC|RO[CK])$/.test(name);
  if (name === 'Local') return true;
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions();
    const isMiscased = timeZone !== name && timeZone.toLowerCase() === name.toLowerCase();
    return /^[A-Z]/.test(name) && !isMiscased;
  } catch {
    return false;
  }
}

export function* checkWindowSelectors(project: ProjectEntry): Problems {
  for (const { window, at } of windowsOf(project)) {
    const subject = `the sync window ${quote(window.schedule)}`;
    const given = SELECTORS.filter((selector) => window[selector]?.length);
    if (given.length === 0) {
      yield warning(at, `${subject} applies to nothing`, 'give applications, namespaces or clusters');
    }
    const isForAll = given.every((selector) => window[selector]!.includes('*'));
    if (given.length < 2 || window.andOperator || isForAll) continue;
    const fix = predates(project.instance, '3.0')
      ? 'keep one, or give each a window of its own if that is meant'
      : 'set andOperator to need them all, or give each a window of its own if that is meant';
    yield warning(at, `${subject} applies to whatever matches its ${given.join(' or its ')}, each by itself`, fix);
  }
}
