import { IArgoProject } from './spec-options';
import { readTexts } from '../helm/chart';

/** An Argo CD AppProject. */
export class ArgoProject {
  /** A project that is defined elsewhere. */
  public static fromName(name: string): IArgoProject {
    readTexts('ArgoProject.fromName', { name });
    return { name };
  }

  private constructor() {}
}
