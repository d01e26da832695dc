/** What each Application of a forest deploys, in the form that the checks read. */
import { destinationNamespaceOf, Input, isSet, Outcome, TreeNode } from './node';
import { Forest } from './roots';
import { knownScopeOf, Scope } from '../../model/kinds';
import { Rendered, RenderedObject, resourceOf } from '../../model/rendered';
import { JsonMap } from '../../util/json';
import { asDeployed, Scopes, scopesDefinedBy, typeOf } from '../deployed';

export interface Printed {
  /** As the tools print them. */
  readonly objects: readonly JsonMap[];
  readonly isWhole: boolean;
}

/** Nothing, if the Application has not been rendered. */
export type PrintedBy = (node: TreeNode) => Printed | undefined;

export function printedIn({ objects, failure, unknown }: Outcome): Printed {
  return { objects, isWhole: failure === undefined && unknown.length === 0 };
}

export function renderedIn({ trees, looseInputs }: Forest<Input>, printedBy: PrintedBy): Map<TreeNode, Rendered> {
  const applications = trees.flat().flatMap((node) => {
    const printed = isSet(node) ? undefined : printedBy(node);
    return printed ? [{ node, ...printed }] : [];
  });
  const all = [...looseInputs.map(({ object }) => object), ...applications.flatMap(({ objects }) => objects)];
  const scopes = scopesDefinedBy(all);

  const rendered = new Map<TreeNode, Rendered>();
  for (const { node, objects, isWhole } of applications) {
    const deployed = asDeployed(objects, destinationNamespaceOf(node), scopes);
    rendered.set(node, { objects: deployed.map((object) => withScope(object, scopes)), isWhole });
  }
  return rendered;
}

function withScope(object: JsonMap, crdScopes: Scopes): RenderedObject {
  const resource = resourceOf(object);
  const byCrd = crdScopes.get(typeOf(object)) as Scope | undefined;
  return { ...resource, object, scope: byCrd ?? knownScopeOf(resource.group, resource.kind) };
}
