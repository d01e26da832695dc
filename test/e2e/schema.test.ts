import { parse } from 'yaml';
import { Cluster, upstreamCrds } from './harness';
import { newChart } from '../support/constructs';
import { everyApplication, everyProject, fieldsOf } from '../support/everything';

// No Argo CD runs on this cluster, so the repositories of these objects are never fetched.
const cluster = new Cluster();
beforeAll(() => cluster.installCrds('v3.5.1'));

function schemaFields(schema: any, at: string): string[] {
  if (schema.items) return [at, ...schemaFields(schema.items, `${at}[]`)];
  return [at, ...Object.entries(schema.properties ?? {}).flatMap(([key, field]) => schemaFields(field, `${at}.${key}`))];
}

describe.each([
  { kind: 'Application', make: everyApplication, atLeast: 250 },
  { kind: 'AppProject', make: everyProject, atLeast: 60 },
])('$kind', ({ kind, make, atLeast }) => {
  const chart = newChart('3.5');
  make(chart);

  test('every spec field of upstream\'s 3.5 CRD can be set without a patch', async () => {
    const crd = (await upstreamCrds('v3.5.1')).map((text) => parse(text)).find(({ spec }) => spec.names.kind === kind);
    const theirs = schemaFields(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec, 'spec');
    const ours = new Set(chart.toJson().flatMap(({ spec }) => fieldsOf(spec, 'spec')));
    expect(theirs.length).toBeGreaterThan(atLeast);
    expect(theirs.filter((field) => !ours.has(field))).toEqual([]);
  });

  test('the output passes strict validation, which a misspelt field does not', async () => {
    await cluster.apply(chart, '--server-side', '--validate=strict');
    const [first] = chart.toJson();
    const misspelt = await cluster.tryApply([{ ...first, spec: { ...first.spec, nope: 1 } }], '--server-side', '--validate=strict');
    expect(misspelt.stderr).toContain('nope');
  });
});
