/** From a construct's props to the keys of its Secret. */
import { asText, FieldText } from './field-text';
import { ArgoSecretOptions } from './secret';
import { IArgoProject } from '../../model/fields/project-reference';
import { ArgoSecretValue } from '../../model/fields/secret-value';
import { asResolved, Resolution } from '../../synth/resolution';
import { isMap } from '../../util/json';
import { Shape } from '../../util/shape';
import { checkProps } from '../../util/shape-reader';
import { toSpec } from '../../util/shape-writer';

/** Props with each `Lazy` resolved, apart from those inside a secret value. */
export function resolveSettings<T extends ArgoSecretOptions & { readonly project?: IArgoProject }>(
  props: T,
  shape: Shape,
  resolution: Resolution,
): T {
  const project = props.project && { name: props.project.name };
  const settings = { ...props, project, metadata: undefined, dependsOn: undefined };
  const resolved = resolution.all(keepingSecretValues(settings)) as T;
  return resolution.hasReplaced ? checkProps(resolved, shape) : resolved;
}

function keepingSecretValues(value: unknown): unknown {
  if (value instanceof ArgoSecretValue) return asResolved(value);
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, keepingSecretValues(item)]));
}

/** Each setting that `shape` has and that is not Argo CD's default, under Argo CD's name for it. */
export function fieldsFrom(settings: object, shape: Shape): Record<string, FieldText> {
  const spec = toSpec<Record<string, unknown>>(settings, shape);
  return Object.fromEntries(Object.entries(spec).map(([key, value]) => [key, asText(key, value)]));
}
