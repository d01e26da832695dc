import {
  ApiObject,
  App,
  ImplicitTokenResolver,
  IResolver,
  LazyResolver,
  NumberStringUnionResolver,
  ResolutionContext,
} from 'cdk8s';
import { DerivedMetadata } from './manifest';
import { DataError, describe } from '../util/errors';
import { isMap, Json, KeyPath, setKey } from '../util/json';
import { MAX_DEPTH, TOO_DEEP } from '../util/limits';
import { isToken } from '../util/tokens';

/** Data that was resolved already. It goes into the manifest untouched. */
export class Resolved {
  constructor(public readonly data: Json) {}
}

/**
 * Adds to the top-level metadata of objects. It is a resolver because no other hook of cdk8s sees every way that an object is written.
 */
export abstract class MetadataResolver implements IResolver {
  public abstract decorate(object: ApiObject, metadata: DerivedMetadata): void;

  public resolve({ key, obj, value }: ResolutionContext): void {
    // The metadata of a pod template is resolved from an empty key too, but has no kind.
    if (key.length > 0 || value.kind !== obj.kind || !value.metadata) return;
    if (!obj.kind.endsWith('List') || !Array.isArray(value.items)) return this.decorate(obj, value.metadata);
    value.items = value.items.map((item: { metadata?: DerivedMetadata }) => {
      const metadata = { ...item.metadata };
      this.decorate(obj, metadata);
      return { ...item, metadata };
    });
  }
}

/** One pass of the app's resolvers over one object. Unlike cdk8s's own, it loses no key and no null. */
export class Resolution {
  /** Whether the app has resolvers of its own, which must see every value. */
  public readonly hasCustomResolvers: boolean;
  /** Whether anything was replaced, so that another pass might give another result. */
  public replaced = false;

  private readonly appResolvers: IResolver[];
  private readonly resolvers: IResolver[];

  constructor(private readonly apiObject: ApiObject) {
    this.appResolvers = App.of(apiObject).resolvers;
    // The union resolver would turn any instance with a `value` into a map.
    this.resolvers = this.appResolvers.filter(
      (resolver) => !(resolver instanceof NumberStringUnionResolver || resolver instanceof MetadataResolver),
    );
    this.hasCustomResolvers = this.resolvers.some(
      (resolver) => !(resolver instanceof LazyResolver || resolver instanceof ImplicitTokenResolver),
    );
  }

  public decorate(metadata: DerivedMetadata): void {
    for (const resolver of this.appResolvers) {
      if (resolver instanceof MetadataResolver) resolver.decorate(this.apiObject, metadata);
    }
  }

  /** What `value` stands for. Its children are left alone. */
  public one<T>(value: T, path: KeyPath): T {
    if (typeof value !== 'object' && !this.hasCustomResolvers) return value;
    for (let hops = 0; value != null && (this.hasCustomResolvers || isToken(value)); hops++) {
      if (hops > MAX_DEPTH) throw new DataError(path, 'never resolves: a Lazy or a resolver keeps replacing it');
      const context = new ResolutionContext(this.apiObject, path.map(String), value);
      if (!this.resolvers.some((resolver) => (resolver.resolve(context), context.replaced))) break;
      this.replaced = true;
      value = context.replacedValue;
    }
    return value;
  }

  /** A resolved copy, without the keys that have no value. */
  public all<T>(given: T, path: (string | number)[] = []): T {
    if (given instanceof Resolved) return given.data as T;
    const value = this.one(given, path);
    if (typeof value !== 'object' || value === null) return value;
    if (path.length > MAX_DEPTH) throw new DataError(path, TOO_DEEP);
    const isList = Array.isArray(value);
    if (!isList && !isMap(value)) {
      throw new DataError(path, `is ${describe(value)}, which no resolver replaces; give a plain value`);
    }

    const copy = (isList ? [] : {}) as Record<string, unknown>;
    for (const key of Object.keys(value)) {
      let item = (value as Record<string, unknown>)[key];
      if (typeof item === 'object' || this.hasCustomResolvers) {
        path.push(isList ? Number(key) : key);
        item = this.all(item, path);
        path.pop();
      }
      if (item != null || isList) setKey(copy, key, item);
    }
    return copy as T;
  }
}
