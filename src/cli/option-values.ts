import { InvalidArgumentError } from 'commander';
import { FAILING } from './diff/options';
import { isRegistryName } from '../helm/chart';
import { ArgoCheck } from '../model/check-names';
import { namespaceProblem } from '../model/names';
import { isBefore, parseVersion } from '../model/version';
import { SETTING_KEYS, SettingValues } from '../render/settings';
import { quote } from '../util/errors';
import { isFolder } from '../util/files';
import { positive } from '../util/shape';
import { nearest } from '../util/suggest';

// Each function reads the value of an option, or throws what commander reports as a wrong command line.

export function count(given: string): number {
  if (!positive.accepts!(Number(given))) throw new InvalidArgumentError(`It must be ${positive.expected}.`);
  return Number(given);
}

export function repeated(given: string, earlier: readonly string[] = []): string[] {
  return [...earlier, given];
}

export function commaList(given: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...given.split(',')];
}

export function registryNames(given: string, earlier: readonly string[] = []): string[] {
  const names = commaList(given, earlier);
  if (names.every(isRegistryName)) return names;
  throw new InvalidArgumentError('Each must be a host such as registry.example.com:5000.');
}

export function kubernetesVersion(given: string): string {
  if (!parseVersion(given)) throw new InvalidArgumentError('It must be a version such as 1.34.');
  return given;
}

export function argoVersion(given: string): string {
  if (parseVersion(given) && !isBefore(given, '2.6')) return given;
  throw new InvalidArgumentError('It must be an Argo CD release from 2.6 on, such as 3.4 or v3.4.3.');
}

export function namespaceName(given: string): string {
  const problem = namespaceProblem(given);
  if (problem) throw new InvalidArgumentError(`The ${problem}.`);
  return given;
}

export function checkNames(given: string, earlier: readonly string[] = []): string[] {
  const known: string[] = Object.values(ArgoCheck);
  const names = commaList(given, earlier);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return names;
  const meant = nearest(unknown, known);
  const advice = meant ? `Did you mean ${quote(meant)}?` : 'Each finding ends in its names, in brackets.';
  throw new InvalidArgumentError(`There is no check or rule ${quote(unknown)}. ${advice}`);
}

export function failingActions(given: string, earlier: readonly string[] = []): string[] {
  const known: readonly string[] = FAILING;
  const names = commaList(given, earlier);
  if (names.every((name) => known.includes(name))) return names;
  throw new InvalidArgumentError(`Each must be one of ${known.join(', ')}.`);
}

export function existingFolder(given: string): string {
  if (!isFolder(given)) throw new InvalidArgumentError(`${given} is not a folder.`);
  return given;
}

export function repositoryFolders(given: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, url, folder] = /^(.+)=(.+)$/.exec(given) ?? [];
  if (!url) throw new InvalidArgumentError('It must be URL=FOLDER.');
  return { ...earlier, [url]: existingFolder(folder) };
}

export function settingValues(given: string, earlier: SettingValues = {}): SettingValues {
  const [, key, value] = /^([^=]+)=(.*)$/.exec(given) ?? [];
  if (SETTING_KEYS.includes(key)) return { ...earlier, [key]: value };
  throw new InvalidArgumentError(`It must be KEY=VALUE, and the keys are ${SETTING_KEYS.join(', ')}.`);
}
