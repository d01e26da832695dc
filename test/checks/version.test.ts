import { ArgoInstance, ArgoProtection } from '../../src';
import { helmApp, newChart, synth } from '../support/constructs';
import { everyApplication, everyProject, refusedAsTooNew } from '../support/everything';
import { fixture } from '../support/files';

const RELEASES = [
  '2.6',
  '2.7',
  '2.8',
  '2.9',
  '2.10',
  '2.11',
  '2.12',
  '2.13',
  '2.14',
  '3.0',
  '3.1',
  '3.2',
  '3.3',
  '3.4',
  '3.5',
];
const minor = (tag: string) => RELEASES.indexOf(tag.slice(1).replace(/\.\d+$/, ''));

describe.each([
  { kind: 'Application', make: everyApplication },
  { kind: 'AppProject', make: everyProject },
])('$kind', ({ kind, make }) => {
  const since = Object.entries<any>(fixture('field-versions.json')[kind]).map(([field, given]) => ({
    field,
    release: minor(given.since),
  }));

  test.each(RELEASES)('Argo CD %s refuses the fields that it lacks, and no other', (release) => {
    const chart = newChart(release);
    make(chart);
    const refused = refusedAsTooNew(chart);
    const tooNew = since.filter((given) => given.release > RELEASES.indexOf(release)).map(({ field }) => field);
    expect(tooNew.filter((field) => !refused.some((parent) => field.startsWith(parent)))).toEqual([]);
    expect(refused.filter((field) => !tooNew.includes(field))).toEqual([]);
  });
});

test('a sync option that the instance lacks is refused, and with no instance nothing is', () => {
  const props = { syncPolicy: { pruneProtection: ArgoProtection.CONFIRM } };
  expect(() => synth(helmApp(props, newChart('v3.3.1')))).toThrow(
    'Prune=confirm needs Argo CD 3.4 and the instance is v3.3.1',
  );
  expect(synth(helmApp(props))).toContain('Prune=confirm');
});

test.each(['latest', '3', '2.5'])('the version %s is refused', (version) => {
  expect(() => new ArgoInstance({ version })).toThrow('must be an Argo CD release from 2.6 on');
});
