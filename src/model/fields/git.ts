import { Fields, named, required, since, struct, text } from '../../util/shape';

/** What any source can carry. */
export interface ArgoSourceOptions {
  /**
   * A name for the UI and the history. Needs Argo CD 2.14.
   *
   * @default - `appVersion` for the first source, else none
   */
  readonly name?: string;

  /**
   * A name by which Helm sources of the same Application can read this repository's files.
   *
   * @default - none
   */
  readonly ref?: string;

  /**
   * Match a version range only against git tags that start with this. Needs Argo CD 3.5.
   *
   * @default - none
   */
  readonly tagPrefix?: string;
}

/** A folder of a repository. */
export interface ArgoGitSourceProps extends ArgoSourceOptions {
  /** The repository. */
  readonly url: string;

  /**
   * A branch, tag, commit or version range.
   *
   * @default "HEAD"
   */
  readonly revision?: string;

  /**
   * The folder, or `.` for the root.
   *
   * @default - none, which is valid only for a source that lends its files by `ref`
   */
  readonly path?: string;
}

/** The props of a kind of source, apart from those that say where it is. */
export type ToolSettings<Props> = Omit<Props, keyof ArgoGitSourceProps | 'chart'>;

export const SOURCE_OPTIONS: Fields<ArgoSourceOptions> = {
  name: since('2.14', text),
  ref: text,
  tagPrefix: since('3.5', text),
};

export const GIT_SOURCE = struct<ArgoGitSourceProps>({
  url: named('repoURL', required(text)),
  revision: named('targetRevision', text),
  path: text,
  ...SOURCE_OPTIONS,
});
