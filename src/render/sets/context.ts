import { GoTemplates } from './go/engine';
import { TemplateEngine } from './templates';
import { Fetcher } from '../../fetch/fetcher';
import { ArgoGeneratorResults } from '../../model/fields/generator-results';
import { SetSpec } from '../../model/fields/set';
import { Instance } from '../../model/instance';
import { Manifest } from '../../model/manifest';
import { Contents, textOf } from '../../model/secret';
import { Settings } from '../settings';

/** What the cluster generator reads of a Secret. A field that is absent is known only in the cluster. */
export interface ClusterFacts {
  readonly secretName: string;
  readonly name?: string;
  readonly server?: string;
  readonly project?: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
}

/** What is known of the Argo CD that reads a set. It is plain data, and holds no secret. */
export interface Surroundings {
  readonly instance: Instance;
  readonly clusters: readonly ClusterFacts[];
  readonly settings: Settings;
}

/** What the generators of one set work with. */
export interface SetContext extends Surroundings {
  readonly set: Manifest<SetSpec>;
  readonly engine: TemplateEngine;
  /** The same with `missingkey=error`. Absent for the old style. */
  readonly strictEngine?: GoTemplates;
  readonly fetcher: Fetcher;
  readonly givenResults: readonly ArgoGeneratorResults[];
}

export function factsOf(secret: Contents): ClusterFacts {
  const [name, server, project] = ['name', 'server', 'project'].map((key) => textOf(secret, key));
  return { secretName: secret.name, name, server, project, labels: secret.labels, annotations: secret.annotations };
}
