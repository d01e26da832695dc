/** What an Application's objects are made from, so that one need not be rendered to see that it is unchanged. */
import { contentsOf } from '../fetch/contents';
import { Fetched } from '../fetch/fetched';
import { ApplicationSpec } from '../model/fields/application';
import { sha256 } from '../util/digest';
import { pathFrom } from '../util/files';

/** A file or a folder, by its path in what holds it. */
export interface ReadPlace {
  readonly fetched: Fetched;
  readonly name: string;
}

/** What one source can read. */
export interface Reads {
  readonly places: readonly ReadPlace[];
  /** The source's own folders, if `places` are whole repositories because its reading cannot be followed. */
  readonly ownFolders?: readonly ReadPlace[];
  /** What its tool is given, apart from files. */
  readonly given?: readonly unknown[];
  /** Whether it also takes text that is in none of the places, as from an address or a program. */
  readonly hasUnseen: boolean;
  /** Whether two runs of its tool may differ. */
  readonly mayVary: boolean;
}

export class Footprint {
  /** The same for two Applications that give the same objects, apart from what is random. */
  public readonly digest: string;
  public readonly mayVary: boolean;

  constructor(
    private readonly spec: ApplicationSpec,
    private readonly reads: readonly Reads[],
  ) {
    this.digest = sha256(JSON.stringify([spec, reads.map(inputsOf)]));
    this.mayVary = reads.some(({ mayVary }) => mayVary);
  }

  /** The same for two that differ at most in files which they may never read. */
  public get ownDigest(): string {
    const ofSources = this.reads.map((reads) => reads.ownFolders?.map(digestOf) ?? inputsOf(reads));
    return sha256(JSON.stringify([this.spec, ofSources]));
  }

  /** Whether some text that the objects are made from has this in it, or is not at hand. */
  public mayMention(pattern: RegExp): boolean {
    const hasUnseen = this.reads.some((each) => each.hasUnseen);
    return hasUnseen || pattern.test(JSON.stringify(this.spec)) || this.mentions(pattern);
  }

  /** Whether one of its files has this in it. */
  public mentions(pattern: RegExp): boolean {
    const places = this.reads.flatMap((each) => each.places);
    return places.some(({ fetched, name }) => contentsOf(fetched).mentions(name, pattern));
  }
}

/** @param file A path on this machine. */
export function placeOf(fetched: Fetched, file: string): ReadPlace {
  return { fetched, name: pathFrom(fetched.root, file) };
}

function inputsOf({ given, places }: Reads): unknown[] {
  return [given, places.map(digestOf)];
}

function digestOf({ fetched, name }: ReadPlace): string {
  return contentsOf(fetched).digestOf(name);
}
