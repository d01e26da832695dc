import { ArgoCrdKind, crdNameOf, Definition, pluralOf } from './definitions';
import { JsonMap } from '../../util/json';

export const OPEN_MAP = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

const column = (name: string, jsonPath: string): JsonMap => ({ name, jsonPath, type: 'string' });

/** What Argo CD's controllers and kubectl rely on. Only an ApplicationSet has its status as a subresource. */
const PARTICULARS: Record<ArgoCrdKind, { shortNames: string[]; fields: string[]; version: JsonMap }> = {
  [ArgoCrdKind.APPLICATION]: {
    shortNames: ['app', 'apps'],
    fields: ['spec', 'status', 'operation'],
    version: {
      additionalPrinterColumns: [
        column('Sync Status', '.status.sync.status'),
        column('Health Status', '.status.health.status'),
      ],
    },
  },
  [ArgoCrdKind.APPLICATION_SET]: {
    shortNames: ['appset', 'appsets'],
    fields: ['spec', 'status'],
    version: { subresources: { status: {} } },
  },
  [ArgoCrdKind.APP_PROJECT]: { shortNames: ['appproj', 'appprojs'], fields: ['spec', 'status'], version: {} },
};

export function schemalessDefinition(kind: ArgoCrdKind): Definition {
  const { shortNames, fields, version } = PARTICULARS[kind];
  const openAPIV3Schema = { type: 'object', properties: Object.fromEntries(fields.map((field) => [field, OPEN_MAP])) };
  return {
    kind,
    labels: { 'app.kubernetes.io/name': crdNameOf(kind), 'app.kubernetes.io/part-of': 'argocd' },
    annotations: {
      'cdk8s-argocd/schemaless':
        'As first installed, this definition has no schema, so the API server validates nothing.',
    },
    spec: {
      group: 'argoproj.io',
      scope: 'Namespaced',
      names: { kind, listKind: `${kind}List`, singular: kind.toLowerCase(), plural: pluralOf(kind), shortNames },
      versions: [{ name: 'v1alpha1', served: true, storage: true, schema: { openAPIV3Schema }, ...version }],
    },
  };
}
