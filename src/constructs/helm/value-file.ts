import { shareAcrossCopies } from '../../util/identity';
import { text } from '../../util/shape';
import { readArgument, readTexts } from '../../util/shape-reader';

/** A values file that Argo CD reads when it renders the chart. Inline values win over it. */
export class HelmValueFile {
  /**
   * A file that comes with the chart.
   *
   * @param path From the chart's folder. For a chart in git, a leading `/` starts at the repository's root.
   */
  public static inChart(path: string): HelmValueFile {
    readTexts('HelmValueFile.inChart', { path });
    return new HelmValueFile(path);
  }

  /**
   * A file in a git repository. The source that Argo CD needs for it is added for you.
   *
   * @param url The repository.
   * @param path From the repository's root.
   * @param revision A branch, tag or commit. By default, `HEAD`.
   */
  public static fromGit(url: string, path: string, revision?: string): HelmValueFile {
    readTexts('HelmValueFile.fromGit', { url, path });
    return new HelmValueFile(path, {
      repoURL: url,
      targetRevision: readArgument('HelmValueFile.fromGit', 'revision', revision, text) || undefined,
    });
  }

  /**
   * A file in another source of the same Application.
   *
   * @param ref That source's `ref`.
   * @param path From the root of its repository.
   */
  public static fromRef(ref: string, path: string): HelmValueFile {
    readTexts('HelmValueFile.fromRef', { ref, path });
    return new HelmValueFile(path, undefined, ref);
  }

  /**
   * A file that Argo CD downloads.
   *
   * @param url An `http` or `https` address.
   */
  public static fromUrl(url: string): HelmValueFile {
    readTexts('HelmValueFile.fromUrl', { url });
    return new HelmValueFile(url);
  }

  /** @internal */
  public readonly _path: string;
  /** @internal */
  public readonly _repository?: { readonly repoURL: string; readonly targetRevision?: string };
  /** @internal */
  public readonly _ref?: string;

  private constructor(path: string, repository?: HelmValueFile['_repository'], ref?: string) {
    this._path = path;
    this._repository = repository;
    this._ref = ref;
  }
}

shareAcrossCopies(HelmValueFile, 'HelmValueFile');
