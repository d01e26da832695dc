import { IConstruct } from 'constructs';
import { Cache } from './cache';
import { sharedKey } from '../util/identity';

/** A setting for a construct and everything beneath it. It is kept on the construct, for every copy of this library. */
export class Scoped<T> {
  private readonly key: symbol;

  constructor(name: string) {
    this.key = sharedKey(name);
  }

  /** The value of this very scope. */
  public on(scope: IConstruct): T | undefined {
    return (scope as unknown as Record<symbol, T | undefined>)[this.key];
  }

  /** The values of a construct and of its scopes, the nearest first. */
  public allFor(construct: IConstruct): T[] {
    const values: T[] = [];
    for (let scope: IConstruct | undefined = construct; scope; scope = scope.node.scope) {
      const value = this.on(scope);
      if (value !== undefined) values.push(value);
    }
    return values;
  }

  public set(scope: IConstruct, value: T): void {
    Object.defineProperty(scope, this.key, { value, configurable: true });
    Cache.of(scope).clear();
  }
}

/** A setting that adds up. */
export class ScopedList<T> extends Scoped<readonly T[]> {
  public add(scope: IConstruct, ...items: T[]): void {
    this.set(scope, [...(this.on(scope) ?? []), ...items]);
  }

  /** The nearest first. */
  public itemsFor(construct: IConstruct): T[] {
    return this.allFor(construct).flat();
  }
}
