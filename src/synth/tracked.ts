import { IConstruct } from 'constructs';
import { Cache } from './cache';

/** A construct's state that can change after it is made. */
export class Tracked<T> {
  private readonly cache: Cache;
  private isReliedOn = false;

  constructor(
    owner: IConstruct,
    private current: T,
  ) {
    this.cache = Cache.of(owner);
  }

  public get value(): T {
    this.isReliedOn ||= this.cache.isComputing;
    return this.current;
  }

  public update(change: (current: T) => T): void {
    this.current = change(this.current);
    // So a program can write each new construct at once, and keep what is known of the earlier ones.
    if (this.isReliedOn) this.cache.clear();
    this.isReliedOn = false;
  }
}
