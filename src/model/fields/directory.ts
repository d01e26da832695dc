import { ArgoGitSourceProps, ToolSettings } from './git';
import { flag, listOf, required, Spelled, struct, text, texts } from '../../util/shape';

/** A Jsonnet variable. */
export interface ArgoJsonnetVariable {
  /** Its name. */
  readonly name: string;

  /** Its value. */
  readonly value: string;

  /**
   * Read the value as Jsonnet.
   *
   * @default false
   */
  readonly code?: boolean;
}

/** How Jsonnet files are evaluated. */
export interface ArgoJsonnet {
  /**
   * External variables.
   *
   * @default - none
   */
  readonly extVars?: ArgoJsonnetVariable[];

  /**
   * Top-level arguments.
   *
   * @default - none
   */
  readonly tlas?: ArgoJsonnetVariable[];

  /**
   * Library folders, from the repository's root.
   *
   * @default - none
   */
  readonly libs?: string[];
}

/** A folder of plain manifests. */
export interface ArgoDirectorySourceProps extends ArgoGitSourceProps {
  /**
   * Read its subfolders too.
   *
   * @default false
   */
  readonly recurse?: boolean;

  /**
   * A glob of the files to read.
   *
   * @default - all
   */
  readonly include?: string;

  /**
   * A glob of the files to leave out.
   *
   * @default - none
   */
  readonly exclude?: string;

  /**
   * How Jsonnet files are evaluated.
   *
   * @default - with no variables
   */
  readonly jsonnet?: ArgoJsonnet;
}

export type DirectorySpec = Spelled<ToolSettings<ArgoDirectorySourceProps>>;

const JSONNET_VARIABLES = listOf(
  struct<ArgoJsonnetVariable>({ name: required(text), value: required(text), code: flag }),
);

export const DIRECTORY = struct<ToolSettings<ArgoDirectorySourceProps>>({
  recurse: flag,
  include: text,
  exclude: text,
  jsonnet: struct<ArgoJsonnet>({ extVars: JSONNET_VARIABLES, tlas: JSONNET_VARIABLES, libs: texts }),
});
