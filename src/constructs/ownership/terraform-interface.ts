/** What the bootstrap module takes from its caller, and gives back. */
import { Release } from './release';
import { hclBlock, hclList, hclMap, hclString } from '../../util/hcl';

const MAX_EXAMPLES = 5;

export function extraValuesVariable(releases: readonly Release[]): string[] {
  const names = releases.map(({ id }) => hclString(id));
  const examples = releases
    .slice(0, MAX_EXAMPLES)
    .map(({ id }) => id)
    .join(' or ');
  const variable = hclBlock(
    'variable "extra_values"',
    {
      description: '"More values for some releases, by the names of their resources. Argo CD does not get them."',
      type: 'any',
      default: '{}',
      nullable: false,
      sensitive: true,
    },
    hclBlock('validation', {
      error_message: hclString(`Each key must be the name of a helm_release of this module, such as ${examples}.`),
      condition: `length(setsubtract(keys(var.extra_values), ${hclList(names)})) == 0`,
    }),
    hclBlock('validation', {
      condition: 'alltrue([for each in values(var.extra_values) : can(keys(each))])',
      error_message: '"The values of a release must be a map. For YAML text, use yamldecode."',
    }),
  );
  // Only the values stay sensitive, so the plans of the other releases can still be read.
  const locals = hclBlock('locals', {
    extra_values: '{ for name in nonsensitive(keys(var.extra_values)) : name => [yamlencode(var.extra_values[name])] }',
    hides_values: '{ for name in nonsensitive(keys(var.extra_values)) : name => 1 }',
  });
  return [variable, locals];
}

/** The attributes of a `helm_release` that give it these values, and then the caller's. */
export function valuesAttributes({ id }: Release, values: readonly string[]): Record<string, string> {
  const extraOr = (fallback: string): string => `lookup(local.extra_values, "${id}", ${fallback})`;
  return {
    // The provider copies all values to `metadata`, which a plan prints, unless this is set.
    set_wo_revision: `lookup(local.hides_values, "${id}", null)`,
    values: values.length > 0 ? `concat(${hclList(values)}, ${extraOr('[]')})` : extraOr('null'),
  };
}

export function releasesOutput(releases: readonly Release[]): string[] {
  const resources = hclMap(releases.map(({ id }) => [id, `helm_release.${id}`]));
  const fields = hclMap([
    ['name', 'release.name'],
    ['namespace', 'release.namespace'],
    ['status', 'release.status'],
    ['version', 'release.metadata.version'],
    ['revision', 'release.metadata.revision'],
  ]);
  const output = hclBlock('output "releases"', {
    description: '"Each release, by the name of its resource. It holds no values."',
    value: `{ for name, release in local.releases : name => ${fields} }`,
  });
  return [hclBlock('locals', { releases: resources }), output];
}
