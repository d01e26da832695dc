/** How Argo CD puts a source's Kustomize settings into the kustomization. */
import { KustomizeSpec } from '../../model/fields/kustomize';

type Substitute = (text: string) => string;

/** The arguments of each `kustomize edit` that comes before the patches, in Argo CD's order. */
export function editsOf(settings: KustomizeSpec, substitute: Substitute): string[][] {
  const { namePrefix, nameSuffix, namespace, images = [], replicas = [] } = settings;
  const edits = [
    edit(['set', 'nameprefix'], [namePrefix]),
    edit(['set', 'namesuffix'], [nameSuffix]),
    edit(['set', 'image'], images.map(substitute)),
    edit(
      ['set', 'replicas'],
      replicas.map(({ name, count }) => `${name}=${count}`),
    ),
    labelEdit(settings, substitute),
    annotationEdit(settings, substitute),
    edit(['set', 'namespace'], [namespace]),
  ];
  return edits.filter((args) => args.length > 0);
}

/** Nothing, if there is no value. */
export function edit(command: readonly string[], values: readonly (string | undefined)[]): string[] {
  const given = values.filter((value): value is string => Boolean(value));
  return given.length > 0 ? ['edit', ...command, '--', ...given] : [];
}

function labelEdit(settings: KustomizeSpec, substitute: Substitute): string[] {
  const command = ['add', 'label'];
  if (settings.forceCommonLabels) command.push('--force');
  if (settings.labelWithoutSelector) command.push('--without-selector');
  if (settings.labelIncludeTemplates) command.push('--include-templates');
  return edit(command, pairsOf(settings.commonLabels, substitute));
}

function annotationEdit(settings: KustomizeSpec, substitute: Substitute): string[] {
  const command = ['add', 'annotation'];
  if (settings.forceCommonAnnotations) command.push('--force');
  return edit(command, pairsOf(settings.commonAnnotations, settings.commonAnnotationsEnvsubst ? substitute : String));
}

function pairsOf(map: Readonly<Record<string, string>> = {}, substitute: Substitute): string[] {
  return Object.entries(map).map(([key, value]) => `${key}:${substitute(value)}`);
}
