import { chartsOf, objectsOf } from './output-files';
import { VERSION_KEY } from '../application/annotations';
import { ArgoApplication } from '../application/application';
import { writtenWave } from '../application/waves';
import { ArgoResource } from '../core/resource';

/** Argo CD's objects that an Application deploys, apart from itself. */
export function childrenOf(application: ArgoApplication): ArgoResource[] {
  return chartsOf(application)
    .flatMap(objectsOf)
    .map(({ node }) => node.scope)
    .filter((scope): scope is ArgoResource => scope instanceof ArgoResource && scope !== application);
}

/** Mermaid reads `#35;` as a character, and nothing in the result as markup. */
function escape(text: string): string {
  return text.replace(/[^A-Za-z0-9 .+-]/gu, (char) => `#${char.codePointAt(0)};`);
}

export function drawTree(root: ArgoApplication): string {
  const ids = new Map<ArgoResource, string>([[root, 'n0']]);
  const lines = [`n0${boxOf(root, false)}`];
  // A Map's iterator also visits what is added on the way.
  for (const [parent, parentId] of ids) {
    if (!(parent instanceof ArgoApplication)) continue;
    const children = childrenOf(parent)
      .map((child) => ({ child, wave: writtenWave(child._output()) }))
      .sort((a, b) => a.wave - b.wave);
    for (const { child } of children) {
      const isNew = !ids.has(child);
      if (isNew) ids.set(child, `n${ids.size}`);
      lines.push(`${parentId} --> ${ids.get(child)}${isNew ? boxOf(child, true) : ''}`);
    }
  }
  for (const [resource, id] of ids) {
    for (const dependency of resource instanceof ArgoApplication ? resource._dependsOn : []) {
      if (ids.has(dependency)) lines.push(`${id} -. after .-> ${ids.get(dependency)}`);
    }
  }
  return `flowchart LR\n${lines.map((line) => `  ${line}\n`).join('')}`;
}

function boxOf(resource: ArgoResource, hasWave: boolean): string {
  const { kind, metadata } = resource._output();
  const title = [kind === 'Application' ? '' : kind, metadata.name, metadata.annotations?.[VERSION_KEY]]
    .filter(Boolean)
    .join(' ');
  return `["${escape(title)}${hasWave ? `<br>wave ${writtenWave({ metadata })}` : ''}"]`;
}
