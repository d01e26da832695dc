import { HelmChart } from '../../src';
import { helmApp, manifestOf, synth, warningsOf } from '../support/constructs';

const ADDRESS = 'example.com:5000/team/web_app.v2';
const warningsFor = (chart: HelmChart) =>
  warningsOf(() => synth(helmApp({ chart, destination: { namespace: 'web' } })));

test.each(['', 'oci://', 'https://'])('an artifact at "%s" gets the scheme oci://', (scheme) => {
  const chart = HelmChart.fromOciArtifact(scheme + ADDRESS, '1.2.3');
  expect(manifestOf(helmApp({ chart })).spec.source.repoURL).toBe(`oci://${ADDRESS}`);
});

test.each([
  HelmChart.fromOciArtifact('oci://example.com', '1.2.3'),
  HelmChart.fromOciArtifact('oci://example.com//web', '1.2.3'),
  HelmChart.fromOciArtifact('example.com/Charts/web', '1.2.3'),
  HelmChart.fromOci('example.com/charts/Web', '1.2.3'),
  HelmChart.fromOci('example.com/charts/web#x', '1.2.3'),
])('malformed address %# gets a warning', (chart) => {
  expect(warningsFor(chart)).toEqual([expect.stringContaining('an address that no OCI registry takes')]);
});

test.each(['a b', 'sha256:abc'])('the revision "%s" gets a warning', (revision) => {
  const chart = HelmChart.fromOciArtifact(ADDRESS, revision);
  expect(warningsFor(chart)).toEqual([expect.stringContaining('no version, range, tag or whole digest')]);
});

test.each(['1.2.3', '>= 1.0, < 2', 'stable', `sha256:${'a'.repeat(64)}`])('the revision "%s" gets none', (revision) => {
  expect(warningsFor(HelmChart.fromOciArtifact(ADDRESS, revision))).toEqual([]);
});
