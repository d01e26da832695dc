/** Roles, by the rules of Argo CD's `validatePolicy`, `validateRoleName` and `validateGroupName`. */
import { Problems } from './check';
import { refusedByApi } from './project';
import { ProjectEntry } from '../model/entry';
import { predates } from '../model/instance';
import { quote } from '../util/errors';

const ROLE_NAME = /^[a-zA-Z\d]([-\w]*[a-zA-Z\d])?$/;
const RESOURCES = ['applications', 'repositories', 'clusters', 'logs', 'exec'];
const ACTIONS = ['get', 'create', 'update', 'delete', 'sync', 'override', '*'];
const FINER_ACTION = /(action|update|delete)\//;
/** What follows the project's name: an Application, which may have its namespace before it. */
const OBJECT_IN_PROJECT = /^(\/[-*\w.]+){1,2}$/;

export function* checkRoles(project: ProjectEntry): Problems {
  for (const [index, { name, policies = [], groups = [] }] of (project.manifest.spec.roles ?? []).entries()) {
    const at = ['spec', 'roles', index];
    if (!ROLE_NAME.test(name)) {
      const fix = 'use letters, digits, "-" and "_", with a letter or digit at each end';
      yield refusedByApi([...at, 'name'], `the role's name ${quote(name)} is not valid`, fix);
    }
    for (const [place, policy] of policies.entries()) {
      const fault = faultInPolicy(policy, name, project);
      if (fault) yield refusedByApi([...at, 'policies', place], `the policy ${quote(policy)} ${fault}`, 'correct it');
    }
    for (const [place, group] of groups.entries()) {
      const fault = faultInGroup(group);
      if (fault) yield refusedByApi([...at, 'groups', place], `the group ${quote(group)} ${fault}`, 'correct it');
    }
  }
}

function faultInPolicy(policy: string, role: string, { manifest, instance }: ProjectEntry): string | undefined {
  const project = manifest.metadata.name;
  const ownSubject = `proj:${project}:${role}`;
  const parts = policy.split(',').map((part) => part.replace(/^ +| +$/g, ''));
  const [, subject, resource, action, object, effect] = parts;
  if (parts.length !== 6 || !/^ *p,/.test(policy)) {
    return `is not of the form "p, ${ownSubject}, <resource>, <action>, ${project}/<object>, allow"`;
  }
  if (subject !== ownSubject) return `must have the subject "${ownSubject}"`;

  const resources = predates(instance, '3.0') ? RESOURCES : [...RESOURCES, 'applicationsets'];
  if (!resources.includes(resource)) return `must have one of the resources ${resources.join(', ')}`;
  if (!ACTIONS.includes(action) && !FINER_ACTION.test(action)) {
    return `must have one of the actions ${ACTIONS.join(', ')}, or action/…, update/… or delete/…`;
  }
  if (!object.startsWith(project) || !OBJECT_IN_PROJECT.test(object.slice(project.length))) {
    return `must have an object such as "${project}/*" or "${project}/<name>"`;
  }
  return effect === 'allow' || effect === 'deny' ? undefined : 'must end in allow or deny';
}

function faultInGroup(group: string): string | undefined {
  if (group !== group.trim()) return 'has space around it';
  const [, inQuotes] = /^"([^]*)"$/.exec(group) ?? [];
  if (inQuotes === undefined && group.includes(',')) return 'has a comma, and needs double quotes around it';
  const name = inQuotes ?? group;
  if (name === '') return 'is empty';
  return /["\n\r\t]/.test(name) ? 'has a double quote, a tab or a line break in it' : undefined;
}
