/** Parts of a set that do nothing, or work against its template. */
import { Problems } from './check';
import { SYNC_WAVE } from '../model/annotations';
import { sourcesOf } from '../model/application';
import { SetEntry } from '../model/entry';
import { warning } from '../model/finding';
import { effectiveTemplatesOf, outerGeneratorsOf, templatesOf } from '../model/set';
import { isNoTemplate } from '../model/specs';
import { quote } from '../util/errors';

export function* checkTemplateNamespace({ manifest: { metadata, spec } }: SetEntry): Problems {
  for (const { template, at } of templatesOf(spec, outerGeneratorsOf(spec))) {
    const { namespace } = template.metadata;
    const maySuit = namespace === metadata.namespace || (!metadata.namespace && isNoTemplate(namespace ?? ''));
    if (!namespace || maySuit) continue;
    const cause = `Argo CD makes the Applications in the set's own namespace, and not in ${quote(namespace)}`;
    const fix = 'remove it; use destination.namespace for the workload, or move the set';
    yield warning([...at, 'metadata', 'namespace'], cause, fix);
  }
}

export function* checkTemplateWaves({ manifest: { spec } }: SetEntry): Problems {
  for (const { template, at } of effectiveTemplatesOf(spec)) {
    if (template.metadata.annotations?.[SYNC_WAVE] === undefined) continue;
    const cause = 'a sync wave does nothing on generated Applications';
    yield warning([...at, 'metadata', 'annotations'], cause, 'order them with strategy.rollingSync');
  }
}

export function* checkTemplatePatch({ manifest: { spec } }: SetEntry): Problems {
  const { templatePatch, template } = spec;
  if (!templatePatch) return;
  const at = ['spec', 'templatePatch'];
  const patches = (field: string): boolean => new RegExp(`(^|[\\s{,])"?${field}"?:`).test(templatePatch);
  const helms = sourcesOf(template.spec).map(({ source }) => source.helm ?? {});
  const useTyped = 'use ArgoTemplate.typed in the values';

  if (template.spec.sources && patches('sources')) {
    const fix = 'give every source there, or in the template alone';
    yield warning(at, "templatePatch replaces the template's sources whole", fix);
  }
  if (template.spec.sources && patches('source')) {
    const cause = "templatePatch sets source, which Argo CD ignores beside the template's sources";
    yield warning(at, cause, 'patch sources');
  }
  if (/^ {1,4}project:/m.test(templatePatch)) {
    yield warning(at, 'templatePatch cannot change the project', 'template it in the template itself');
  }
  if (patches('valuesObject') && helms.some(({ values }) => values)) {
    yield warning(at, "templatePatch sets valuesObject, which wins whole over the template's values text", useTyped);
  }
  if (patches('valuesObject') && helms.some(({ valuesObject }) => valuesObject)) {
    yield warning(at, "templatePatch fails on any nested map that the template's valuesObject has too", useTyped);
  }
}
