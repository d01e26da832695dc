import type { HelmInputs } from './source';
import { HelmSpec } from './spec';
import { Resolution, Resolved } from '../core/resolution';
import { RenderContext } from '../core/resource';
import { Captured, captureValues } from '../helm/capture';
import { findLoss } from '../helm/lossless';
import { mergeValues, valuesAt } from '../helm/merge';
import { HelmValues, HelmValuesFormat } from '../helm/values';
import { StringWriter, writeValues } from '../helm/values-writer';
import { describe, formatPath, within } from '../util/errors';
import { getPath, isMap, JsonMap, KeyPath } from '../util/json';
import { mayBeToken } from '../util/tokens';

export interface Layer extends Captured {
  readonly name: string;
}

/** How an ApplicationSet's template treats values. */
export interface TemplateDialect {
  /** The first value that only text can carry. */
  needsText(values: JsonMap): KeyPath | undefined;
  readonly writeString: StringWriter;
}

export function captureLayer(name: string, values: unknown): Layer {
  if (values instanceof HelmValues) {
    throw new Error('values must be a plain map; a HelmValues goes in valueLayers or addValueLayer');
  }
  return { name, ...captureValues(values, ['values']) };
}

/** A source's layers, and above them the version at each of its paths. */
export function layersWithVersion(
  { layers, versionPaths }: HelmInputs,
  appVersion: string | undefined,
): readonly Layer[] {
  if (versionPaths.length === 0) return layers;
  if (appVersion === undefined) throw new Error('it has appVersionPaths but no version to put there; set appVersion');
  const all = [...layers];
  for (const path of versionPaths) {
    const below = mergeValues(all.map(({ data }) => data));
    path.forEach((_, i) => {
      const [at, isLast] = [path.slice(0, i + 1), i === path.length - 1];
      const found = getPath(below, at);
      if (found == null || mayBeToken(found) || (isLast ? typeof found !== 'object' : isMap(found))) return;
      throw new Error(
        `appVersionPaths would replace ${formatPath(['values', ...at])}, which is ${describe(found)}; a path leads through maps to one plain value`,
      );
    });
    all.push(captureLayer('appVersion', valuesAt(path, appVersion)));
  }
  return all;
}

/** Each layer is resolved before the merge, so that a `Lazy` map merges like any other. */
export function resolveLayer(layer: Layer, resolution: Resolution, at: KeyPath): JsonMap {
  if (!layer.hasTokens && !resolution.hasCustomResolvers) return layer.data;
  const resolve = (): JsonMap =>
    captureValues(layer.data, ['values'], (value, path) => resolution.one(value, [...at, ...path.slice(1)])).data;
  return layer.name === 'values' ? resolve() : within(layer.name, resolve);
}

/** The one field of `helm` that carries these values. */
export function valuesField(
  values: JsonMap,
  format: HelmValuesFormat,
  { instance }: RenderContext,
  dialect?: TemplateDialect,
): HelmSpec {
  // With OBJECT, an empty field stays for patches to land in.
  if (Object.keys(values).length === 0) return format === HelmValuesFormat.OBJECT ? { valuesObject: {} } : {};

  if (format === HelmValuesFormat.OBJECT || (format === HelmValuesFormat.AUTO && !instance._isBefore('2.8'))) {
    const typed = dialect?.needsText(values);
    const loss = typed
      ? { path: typed, reason: 'is a typed template, which valuesObject would turn into a string' }
      : findLoss(values);
    if (!loss) return { valuesObject: new Resolved(values) as unknown as JsonMap };
    if (format === HelmValuesFormat.OBJECT) {
      throw new Error(
        `${formatPath(['values', ...loss.path])} ${loss.reason}, so HelmValuesFormat.OBJECT cannot carry it; use AUTO or TEXT`,
      );
    }
  }
  return { values: new Resolved(writeValues(values, dialect?.writeString)) as unknown as string };
}
