/** Parts of a set that do nothing, or work against its template. */
import { Problems } from './check';
import { SYNC_WAVE } from '../model/annotations';
import { sourcesOf } from '../model/application';
import { SetEntry } from '../model/entry';
import { ArgoRolloutType, SetSpec } from '../model/fields/set';
import { warning } from '../model/finding';
import { effectiveTemplatesOf, generatorsOf } from '../model/set';
import { isNoTemplate } from '../model/specs';

export function* checkTemplateUse({ manifest: { spec } }: SetEntry): Problems {
  yield* checkNameVaries(spec);
  yield* checkOrdering(spec);
  yield* checkPatch(spec);
}

function* checkNameVaries(set: SetSpec): Problems {
  const generators = generatorsOf(set).map(({ settings }) => settings);
  const isNamedElsewhere = Boolean(set.templatePatch) || generators.some(({ template }) => template?.metadata.name);
  const makesOne = generators.length === 1 && generators[0].elements?.length === 1;
  if (isNamedElsewhere || makesOne || !isNoTemplate(set.template.metadata.name ?? '')) return;

  const cause = "the template's name holds no parameter, and Argo CD refuses two Applications of one name";
  yield warning(['spec', 'template', 'metadata'], cause, 'put one in it');
}

function* checkOrdering(set: SetSpec): Problems {
  if (set.strategy?.rollingSync && set.strategy.type !== ArgoRolloutType.ROLLING_SYNC) {
    const fix = 'set strategy.type to ArgoRolloutType.ROLLING_SYNC';
    yield warning(['spec', 'strategy'], 'strategy.rollingSync does nothing by itself', fix);
  }
  for (const { template, at } of effectiveTemplatesOf(set)) {
    if (template.metadata.annotations?.[SYNC_WAVE] === undefined) continue;
    const cause = 'a sync wave does nothing on generated Applications';
    yield warning([...at, 'metadata', 'annotations'], cause, 'order them with strategy.rollingSync');
  }
}

function* checkPatch({ templatePatch, template }: SetSpec): Problems {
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
