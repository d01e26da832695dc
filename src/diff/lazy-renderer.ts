/** Puts off the rendering of Applications until it is known that they matter. */
import { withoutSecrets } from './complaints';
import { Manifest } from '../model/manifest';
import { Footprint } from '../render/footprint';
import { Renderer, Rendering, Subject } from '../render/renderer';

/** The signs of an object that steers Argo CD. An Application that may deploy one must be rendered to walk the tree. */
const STEERING = /(?<![\w.-])argoproj\.io|argoproj\.io\/secret-type|argocd-c(m|md-params)|kind\W+App(lication|Project)/;

const NOT_RENDERED: Rendering = { objects: [], problems: [], skipped: [], unknown: [], renderedCount: 0 };

/** The rendering of one Application. */
export interface RenderJob {
  readonly footprint: Footprint;
  readonly isPutOff: boolean;
  run(): Promise<Rendering>;
  /** Runs the tools anew. */
  repeat(): Promise<Rendering>;
}

export interface LazyOptions {
  /** The renderings of both sides, by their footprints. Without it, nothing is put off or shared. */
  readonly shared?: Map<string, Promise<Rendering>>;
  /** Told of each rendering that starts. */
  onRendering?(rendering: Promise<unknown>): void;
}

export class LazyRenderer {
  private readonly bySubject = new Map<string, Promise<RenderJob>>();
  private readonly byManifest = new WeakMap<Manifest, RenderJob>();

  constructor(
    private readonly renderer: Renderer,
    private readonly options: LazyOptions,
  ) {}

  /** No objects, for one that is put off. */
  public async render(subject: Subject): Promise<Rendering> {
    const key = JSON.stringify([subject.trackedName, subject.manifest.spec, subject.settings]);
    if (!this.bySubject.has(key)) this.bySubject.set(key, this.newJob(subject));
    const job = await this.bySubject.get(key)!;
    this.byManifest.set(subject.manifest, job);
    return job.isPutOff ? NOT_RENDERED : job.run();
  }

  /** @param manifest One that was given to `render`. */
  public jobOf(manifest: Manifest): RenderJob | undefined {
    return this.byManifest.get(manifest);
  }

  private async newJob(subject: Subject): Promise<RenderJob> {
    const footprint = await this.renderer.footprintOf(subject);
    const { shared } = this.options;
    const renderings = shared ?? new Map<string, Promise<Rendering>>();
    const run = (): Promise<Rendering> => {
      if (!renderings.has(footprint.digest)) renderings.set(footprint.digest, this.start(subject, footprint));
      return renderings.get(footprint.digest)!;
    };
    const repeat = (): Promise<Rendering> => this.start({ ...subject, isRepeat: true }, footprint);
    return { footprint, isPutOff: shared !== undefined && !footprint.mayMention(STEERING), run, repeat };
  }

  private start(subject: Subject, footprint: Footprint): Promise<Rendering> {
    const rendering = this.renderer.render(subject).catch((failure: unknown) => {
      throw withoutSecrets(failure, footprint);
    });
    this.options.onRendering?.(rendering);
    return rendering;
  }
}
