import { opaque } from '../../util/shape';

/** An AppProject, defined here or elsewhere. */
export interface IArgoProject {
  /** The project's name. */
  readonly name: string;
}

export const PROJECT_REFERENCE = opaque(
  'an ArgoProject, or ArgoProject.fromName(...)',
  (value) => (value as Partial<IArgoProject>).name !== undefined,
);
