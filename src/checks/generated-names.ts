/** The names of the Applications that a set makes. */
import { Problems } from './check';
import { checkReleaseNames } from './helm';
import { checkLabels } from './metadata';
import { SetEntry } from '../model/entry';
import { GeneratorSpec } from '../model/fields/generator-kinds';
import { ClusterSettings, GitGeneratorSettings } from '../model/fields/generators';
import { error, warning } from '../model/finding';
import { GeneratedSpec, generatedSpecsOf } from '../model/generated';
import { objectNameProblem } from '../model/names';
import { requirementsOf } from '../model/selector';
import { kindsOf, templateFor } from '../model/set';
import { isNoTemplate, PlacedSpec, wholeSpecsOf } from '../model/specs';
import { groupBy } from '../util/collections';
import { quote } from '../util/errors';

export function* checkGeneratedNames(set: SetEntry): Problems {
  const generated = generatedSpecsOf(set);
  // What is wrong in the template itself has been said of the template.
  const ofTemplates = new Set(wholeSpecsOf(set).flatMap((each) => [...checkNames(each)].map(({ cause }) => cause)));
  for (const application of generated) {
    const problems = [...checkNames(application)].filter(({ cause }) => !ofTemplates.has(cause));
    // Without a valid name, a release has none either.
    for (const problem of problems.slice(0, 1)) {
      yield { ...problem, cause: `in a generated Application, ${problem.cause}` };
    }
  }
  yield* checkRepeats(generated);
}

function* checkNames(placed: PlacedSpec): Problems {
  const { metadata, within, isKnown } = placed;
  const badName = isKnown(metadata.name) && objectNameProblem(metadata.name);
  if (badName) yield error([...within, 'metadata', 'name'], badName, 'correct the element, or pipe it to normalize');
  yield* checkLabels(metadata, [...within, 'metadata'], isKnown);
  yield* checkReleaseNames(placed);
}

function* checkRepeats(generated: readonly GeneratedSpec[]): Problems {
  const named = generated.filter(({ metadata }) => isNoTemplate(metadata.name));
  for (const [name, namesakes] of groupBy(named, ({ metadata }) => metadata.name)) {
    const singles = namesakes.filter(({ isSingle }) => isSingle);
    if (singles.length < 2) continue;
    const cause = `${singles.length} results have the name ${quote(name)}, so Argo CD makes none of them`;
    yield error([...singles[0].within, 'metadata', 'name'], cause, 'put what tells them apart in the name');
  }
}

/** Lists are counted exactly, above. A generator that may well give one result is left alone. */
export function* checkNameVaries({ manifest: { spec } }: SetEntry): Problems {
  if (spec.templatePatch) return;
  const hasOneName = (generator: GeneratorSpec): boolean =>
    isNoTemplate(templateFor(spec, generator).metadata.name ?? '');
  if (!spec.generators.filter(isMadeForMany).some(hasOneName)) return;
  const cause = "the template's name holds no parameter, and Argo CD refuses two Applications of one name";
  yield warning(['spec', 'template', 'metadata'], cause, 'put one in it');
}

function isMadeForMany(generator: GeneratorSpec): boolean {
  if (requirementsOf(generator.selector ?? {}).length > 0) return false;
  return kindsOf(generator).some((kind) => {
    const { generators = [], ...settings } = generator[kind]!;
    if (kind === 'matrix') return generators.some(isMadeForMany);
    if (kind === 'merge') return generators.slice(0, 1).some(isMadeForMany);
    if (kind === 'clusters') return takesEachCluster(settings as ClusterSettings);
    if (kind === 'git') return hasGlob(settings as GitGeneratorSettings);
    return kind === 'pullRequest' || kind === 'scmProvider';
  });
}

function takesEachCluster({ selector = {}, flatList }: ClusterSettings): boolean {
  return !flatList && requirementsOf(selector).length === 0;
}

function hasGlob({ directories = [], files = [] }: GitGeneratorSettings): boolean {
  return [...directories, ...files].some(({ path, exclude }) => !exclude && path.includes('*'));
}
