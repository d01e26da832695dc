/** Applications, and what sets' templates show of the Applications that they will make. */
import { PlacedSource, sourcesOf } from './application';
import { ApplicationEntry, Entry, SetEntry } from './entry';
import { ApplicationSpec } from './fields/application';
import { SetSpec } from './fields/set';
import { Inventory } from './inventory';
import { Manifest, ObjectMetadata } from './manifest';
import { effectiveTemplatesOf, PlacedTemplate, templatesOf } from './set';
import { toolOf } from './source';
import { KeyPath } from '../util/json';
import { memoize } from '../util/memoize';

/** Whether a text is final, so that it can be judged. A template is not. */
export type IsKnown = (text: string) => boolean;

export const ALL_KNOWN: IsKnown = () => true;
export const isNoTemplate: IsKnown = (text) => !text.includes('{{');

/** An Application's spec, or a template of one. */
export interface PlacedSpec {
  /** The Application, or the set. */
  readonly entry: Entry;
  readonly metadata: ObjectMetadata;
  readonly spec: ApplicationSpec;
  /** Where `metadata` and `spec` are in the entry's manifest. */
  readonly within: KeyPath;
  readonly isKnown: IsKnown;
}

export function specOfApplication(entry: ApplicationEntry): PlacedSpec {
  const { metadata, spec } = entry.manifest;
  return { entry, metadata, spec, within: [], isKnown: ALL_KNOWN };
}

export function specOfTemplate(entry: SetEntry, { template, at }: PlacedTemplate): PlacedSpec {
  const metadata = { name: '', ...template.metadata };
  return { entry, metadata, spec: template.spec, within: at, isKnown: isNoTemplate };
}

/** Those that are whole. */
export const specsIn = memoize((inventory: Inventory): PlacedSpec[] => [
  ...inventory.applications.map(specOfApplication),
  ...inventory.sets.flatMap((set) => effectiveTemplatesOf(set.manifest.spec).map((each) => specOfTemplate(set, each))),
]);

export function placedSourcesOf({ spec, within }: PlacedSpec): PlacedSource[] {
  return sourcesOf(spec, [...within, 'spec']);
}

/** Its sources that are known to be charts. */
export function helmSourcesOf(placed: PlacedSpec): PlacedSource[] {
  return placedSourcesOf(placed).filter(({ source }) => toolOf(source, placed.entry.declared) === 'helm');
}

/** Each Application spec in a manifest as it is written, whole or not. */
export function writtenSpecsOf({ kind, spec }: Manifest): { spec: ApplicationSpec; at: KeyPath }[] {
  if (kind === 'Application') return [{ spec: spec as ApplicationSpec, at: ['spec'] }];
  if (kind !== 'ApplicationSet') return [];
  return templatesOf(spec as SetSpec).map(({ template, at }) => ({ spec: template.spec, at: [...at, 'spec'] }));
}
