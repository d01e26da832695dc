/** What a project can show by itself. */
import { Problems } from './check';
import { IN_CLUSTER } from '../model/application';
import { isCron } from '../model/cron';
import { ProjectEntry } from '../model/entry';
import { ProjectSpec } from '../model/fields/project';
import { error, warning } from '../model/finding';
import { Manifest } from '../model/manifest';
import { isGoDuration } from '../model/names';
import { groupBy } from '../util/collections';
import { quote } from '../util/errors';

export function* checkProject({ manifest }: ProjectEntry): Problems {
  yield* checkWindows(manifest.spec);
  yield* checkRoles(manifest);
  for (const [index, { server, name }] of (manifest.spec.destinations ?? []).entries()) {
    if (server || name) continue;
    const cause = `destinations[${index}] names no cluster, so it allows nothing`;
    yield warning(['spec', 'destinations', index], cause, `give a server, such as "${IN_CLUSTER}", or a name`);
  }
}

export function* checkWindowDurations({ manifest }: ProjectEntry): Problems {
  for (const [index, { duration }] of (manifest.spec.syncWindows ?? []).entries()) {
    if (isGoDuration(duration)) continue;
    const cause = `the sync window's duration ${quote(duration)} is no duration`;
    yield error(['spec', 'syncWindows', index, 'duration'], cause, 'write it as "30m" or "48h"');
  }
}

function* checkWindows({ syncWindows = [] }: ProjectSpec): Problems {
  for (const [index, { schedule, applications, namespaces, clusters }] of syncWindows.entries()) {
    const at = ['spec', 'syncWindows', index];
    if (!isCron(schedule)) {
      const cause = `the sync window's schedule ${quote(schedule)} is not five cron fields`;
      yield error([...at, 'schedule'], cause, 'write it as "0 22 * * 1-5"');
    }
    if (![applications, namespaces, clusters].some((targets) => targets?.length)) {
      const cause = `the sync window ${quote(schedule)} applies to nothing`;
      yield warning(at, cause, 'give applications, namespaces or clusters');
    }
  }
}

function* checkRoles({ metadata, spec }: Manifest<ProjectSpec>): Problems {
  const at = ['spec', 'roles'];
  for (const [name, roles] of groupBy(spec.roles ?? [], (role) => role.name)) {
    if (roles.length > 1) yield warning(at, `the role ${quote(name)} is given ${roles.length} times`, 'merge them');

    const subject = `proj:${metadata.name}:${name}`;
    const form = `p, ${subject}, <resource>, <action>, ${metadata.name}/<object>, allow`;
    for (const policy of roles.flatMap(({ policies = [] }) => policies)) {
      if (isPolicyFor(subject, policy)) continue;
      yield warning(at, `the policy ${quote(policy)} is not of the form "${form}"`, 'correct it');
    }
  }
}

function isPolicyFor(subject: string, policy: string): boolean {
  const parts = policy.split(',').map((part) => part.trim());
  const [type, who, , , , effect] = parts;
  return parts.length === 6 && type === 'p' && who === subject && ['allow', 'deny'].includes(effect);
}
