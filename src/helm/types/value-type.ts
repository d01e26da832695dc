/** The type of a chart's value, in no language. Where the chart leaves a doubt, the type is wide. */
import { describeValue } from './descriptions';
import { quote } from '../../util/errors';
import { isMap, Json } from '../../util/json';
import { MAX_DEPTH, MAX_TYPED_KEYS } from '../../util/limits';
import { ValueModel } from '../keys/value-model';

export type Scalar = 'string' | 'number' | 'boolean';

/** The union of its parts. With none, it is any value. */
export interface ValueType {
  readonly scalars: readonly Scalar[];
  /** In place of any string. */
  readonly choices?: readonly string[];
  readonly list?: { readonly item: ValueType };
  readonly map?: MapType;
}

export interface MapType {
  readonly fields: readonly Field[];
  readonly isOpen: boolean;
  /** The type of each value, in an open map that has no fields. */
  readonly entry: ValueType;
}

export interface Field {
  readonly key: string;
  readonly type: ValueType;
  readonly description?: string;
  /** Absent for a map whose own fields have them. */
  readonly defaultValue?: Json;
}

type Kind = Scalar | 'array' | 'object';

const ANY: ValueType = { scalars: [] };
const SCALARS: readonly Scalar[] = ['string', 'number', 'boolean'];

export function isAny({ scalars, choices, list, map }: ValueType): boolean {
  return scalars.length === 0 && !choices && !list && !map;
}

export function typeOfValues(chart: ValueModel): MapType {
  return new TypeMaker().mapTypeOf(chart);
}

class TypeMaker {
  private keyCount = 0;

  public mapTypeOf(model: ValueModel): MapType {
    this.keyCount += model.keys.size;
    if (this.keyCount > MAX_TYPED_KEYS) {
      const limit = MAX_TYPED_KEYS.toLocaleString('en-US');
      throw new Error(
        `its values have more than ${limit} keys, which is the limit; ${quote(model.path[0] ?? '')} is among them`,
      );
    }
    const fields = [...model.keys].map((key) => this.fieldOf(key, model.at(key)));
    return { fields, isOpen: model.isOpen, entry: fields.length === 0 ? this.typeOf(model.entry) : ANY };
  }

  private fieldOf(key: string, model: ValueModel): Field {
    const { defaultValue } = model;
    const hasOwnFields = isMap(defaultValue) && Object.keys(defaultValue).length > 0;
    const description = describeValue(model);
    return { key, type: this.typeOf(model), description, defaultValue: hasOwnFields ? undefined : defaultValue };
  }

  private typeOf(model: ValueModel): ValueType {
    if (model.path.length > MAX_DEPTH) return ANY;
    const choices = model.schemas.map((schema) => schema.choices).find(Boolean);
    if (choices) return { scalars: [], choices };

    const kinds = kindsBySchema(model) ?? kindsByUse(model);
    const item = kinds.includes('array') ? model.item : undefined;
    return {
      scalars: SCALARS.filter((scalar) => kinds.includes(scalar)),
      list: kinds.includes('array') ? { item: item ? this.typeOf(item) : ANY } : undefined,
      map: kinds.includes('object') ? this.mapTypeOf(model) : undefined,
    };
  }
}

/** Helm enforces these. */
function kindsBySchema({ schemas }: ValueModel): Kind[] | undefined {
  const types = schemas.map((schema) => schema.types).find(Boolean);
  return types?.map((type) => (type === 'integer' ? 'number' : (type as Kind)));
}

function kindsByUse(model: ValueModel): Kind[] {
  const { defaultValue, keys, isTypeTested, isPassedOn, isIterated } = model;
  const hasFields = keys.size > 0 && (isMap(defaultValue) || defaultValue == null || defaultValue === '');
  if (hasFields) return isTypeTested ? [...SCALARS, 'array', 'object'] : ['object'];
  if (isTypeTested || keys.size > 0 || defaultValue == null) return [];

  // An empty default often stands for something of another kind.
  if (isMap(defaultValue)) return isPassedOn || isIterated ? ['array', 'object'] : [];
  if (Array.isArray(defaultValue)) return defaultValue.length > 0 ? ['array'] : ['array', 'object'];
  if (defaultValue === '' || isIterated) return [];
  if (typeof defaultValue === 'boolean') return model.isCopied ? ['boolean', 'string'] : ['boolean'];
  // A quantity, a port or a tag may be written either way.
  return /^(true|false)$/.test(String(defaultValue)) ? [...SCALARS] : ['string', 'number'];
}
