/** The bundle as a Helm chart and as a Terraform module. The addresses in the module are promised to stay. */
import { CrdObject } from './crd-object';
import { ArgoCrdKind, KINDS, pluralOf } from './definitions';
import { RELEASE_NAME } from '../../model/annotations';
import { sha256 } from '../../util/digest';
import { Files } from '../../util/files';
import { hclBlock, hclString, moduleHead, modulePath } from '../../util/hcl';
import { unicodeEscape } from '../../util/json';
import { GENERATED } from '../../util/output/record';

const RELEASE_ADDRESS = 'helm_release.crds';
const addressOf = (kind: ArgoCrdKind): string => `kubernetes_manifest.${pluralOf(kind)}`;
const fileOf = (kind: ArgoCrdKind): string => `definitions/${pluralOf(kind)}.json`;

/** In ASCII, which Terraform does not normalise. */
function definitionFiles(objects: readonly CrdObject[]): Record<string, string> {
  const files: Record<string, string> = {};
  for (const object of objects) {
    const json = JSON.stringify(object.toCopy());
    files[fileOf(object.definition.kind)] = `${json.replace(/[\x7f-\uffff]/g, unicodeEscape)}\n`;
  }
  return files;
}

/** The definitions are data files, so nothing in them is taken for a template. */
export function chartFiles(objects: readonly CrdObject[], version: string = '0.0.0'): Record<string, string> {
  const about = [
    GENERATED,
    'apiVersion: v2',
    'name: argocd-crds',
    "description: Argo CD's CRDs, and nothing else",
    `version: ${version}`,
  ];
  const template = objects.flatMap(({ definition }) => [
    '---',
    '# A comment keeps Helm from reading the stream as JSON.',
    `{{ .Files.Get "${fileOf(definition.kind)}" }}`,
  ]);
  return {
    ...definitionFiles(objects),
    'Chart.yaml': `${about.join('\n')}\n`,
    'values.yaml': '{}\n',
    'templates/crds.yaml': template.join('\n'),
  };
}

export function releaseModule(
  objects: readonly CrdObject[],
  version: string | undefined,
  releaseName: string,
  namespace: string,
): Files {
  const chart = chartFiles(objects, version);
  const release = hclBlock('resource "helm_release" "crds"', {
    name: hclString(releaseName),
    namespace: hclString(namespace),
    chart: modulePath('chart'),
    wait: false,
    // The provider does not look into a local chart, so this is what tells it of a change.
    values: `["digest: sha256-${sha256(JSON.stringify(chart))}"]`,
  });
  const main = [moduleHead('helm', '>= 3.0'), release, ...KINDS.map(addressOf).map(forget)].join('\n');
  return {
    ...Object.fromEntries(Object.entries(chart).map(([name, text]) => [`chart/${name}`, text])),
    'main.tf': main,
  };
}

export function manifestModule(objects: readonly CrdObject[]): Files {
  const variable = hclBlock('variable "force_conflicts"', {
    description: '"Take over fields that another tool has written."',
    type: 'bool',
    default: false,
  });
  const resources = objects.map((object) => {
    const { kind } = object.definition;
    // Helm 4 conflicts with a schema that any other manager wrote.
    const name = object.toJson().metadata.annotations?.[RELEASE_NAME] ? '"helm"' : undefined;
    return hclBlock(
      `resource "kubernetes_manifest" "${pluralOf(kind)}"`,
      { manifest: `jsondecode(file(${modulePath(fileOf(kind))}))` },
      hclBlock('field_manager', { name, force_conflicts: 'var.force_conflicts' }),
      hclBlock('lifecycle', { prevent_destroy: true }),
    );
  });
  const absent = KINDS.filter((kind) => !objects.some(({ definition }) => definition.kind === kind)).map(addressOf);
  const main = [
    moduleHead('kubernetes', '>= 2.30'),
    variable,
    ...resources,
    ...[...absent, RELEASE_ADDRESS].map(forget),
  ].join('\n');
  return { ...definitionFiles(objects), 'main.tf': main };
}

/** What an earlier form of the module managed is let go. Without this, Terraform would destroy it. */
function forget(address: string): string {
  return hclBlock('removed', { from: address }, hclBlock('lifecycle', { destroy: false }));
}
