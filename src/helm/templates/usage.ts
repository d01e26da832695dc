/** What a chart's templates do with one value, and with those beneath it. */
export class Usage {
  /** The keys that are read by name. */
  public readonly keys = new Map<string, Usage>();
  /** What is done with an item of a list, or with a key whose name only the values give. */
  public eachEntry?: Usage;
  /** Whether all of it may reach the output, as through `toYaml`. */
  public isPassedOn = false;
  /** Whether a template goes through all its entries. */
  public isIterated = false;
  /** Whether a template asks what type it is, and so takes several. */
  public isTypeTested = false;

  public at(key: string): Usage {
    if (!this.keys.has(key)) this.keys.set(key, new Usage());
    return this.keys.get(key)!;
  }

  public atAnyKey(): Usage {
    this.eachEntry ??= new Usage();
    return this.eachEntry;
  }
}
