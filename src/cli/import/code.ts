/** Props as a tree that can be both printed as TypeScript and run, so that what is printed has been tried. */
import { JsonPatch } from 'cdk8s';
import { ArgoApplication } from '../../constructs/application/application';
import { ArgoHelmApplication } from '../../constructs/application/helm-application';
import { ArgoSource } from '../../constructs/application/source';
import { HelmChart } from '../../constructs/helm/chart';
import { HelmParameter } from '../../constructs/helm/parameter';
import { HelmValueFile } from '../../constructs/helm/value-file';
import { ArgoProject } from '../../constructs/project/project';
import { ArgoApplicationSet } from '../../constructs/set/application-set';
import { ArgoGenerator } from '../../constructs/set/generator';
import { isMap, Json, setKey } from '../../util/json';
import { Shape } from '../../util/shape';

/** A name, or with `args` a call. `text` is always ours, and never from a manifest. */
export class Code {
  constructor(
    public readonly text: string,
    public readonly compute: (...args: never[]) => unknown,
    public readonly args?: readonly unknown[],
  ) {}
}

export type Props = Record<string, unknown>;

/** What a program can name. A bundler may rename a class, so its own `name` will not do. */
const CLASSES = {
  ArgoApplication,
  ArgoApplicationSet,
  ArgoGenerator,
  ArgoHelmApplication,
  ArgoProject,
  ArgoSource,
  HelmChart,
  HelmParameter,
  HelmValueFile,
  JsonPatch,
};
const CLASS_NAMES = new Map<object, string>(Object.entries(CLASSES).map(([name, type]) => [type, name]));

export function classNameOf(type: object): string {
  return CLASS_NAMES.get(type)!;
}

/** A call of a static method. Arguments that are absent at the end are left out. */
export function call<T extends object>(type: T, method: keyof T & string, ...args: unknown[]): Code {
  while (args.length > 0 && args.at(-1) === undefined) args.pop();
  return new Code(`${classNameOf(type)}.${method}`, type[method] as Code['compute'], args);
}

/** Data that holds no `Code`, and so is passed on as it is. */
export class Data {
  constructor(public readonly value: Json) {}
}

export function evaluate<T>(value: unknown): T {
  if (value instanceof Data) return value.value as T;
  if (value instanceof Code) {
    const args = (value.args ?? []).map(evaluate) as never[];
    return value.compute(...args) as T;
  }
  if (Array.isArray(value)) return value.map(evaluate) as T;
  if (!isMap(value)) return value as T;
  const result: Props = {};
  for (const key of Object.keys(value)) setKey(result, key, evaluate(value[key]));
  return result as T;
}

/** Part of a manifest as props, with enums by name, and in the order of the shape's fields. */
export function toProps<T = Props>(spec: unknown, shape: Shape): T {
  if (spec === undefined) return spec as T;
  if (shape.enum) {
    const { name, members } = shape.enum;
    const member = Object.keys(members).find((each) => members[each] === spec);
    return new Code(`${name}.${member}`, () => spec) as T;
  }
  if (shape.type === 'list') return (spec as unknown[]).map((item) => toProps(item, shape.of!)) as T;
  if (shape.type !== 'struct') return spec as T;

  const props: Props = {};
  for (const key in shape.propsByKey) {
    const prop = shape.propsByKey[key];
    const given = (spec as Props)[key];
    if (given !== undefined) props[prop] = toProps(given, shape.fields![prop]);
  }
  return props as T;
}

export function unlessEmpty<T>(value: T): T | undefined {
  return value && Object.values(value).some((item) => item !== undefined) ? value : undefined;
}
