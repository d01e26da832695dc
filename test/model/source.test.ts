import { toolOf } from '../../src/model/source';

const folder = { repoURL: 'https://git.example.com/a', path: 'web' };

test.each([
  ['helm', { repoURL: 'https://charts.example.com', chart: 'web' }, {}],
  ['helm', { ...folder, helm: { releaseName: 'a' } }, {}],
  ['helm', folder, { chartPaths: ['web'] }],
  ['helm', { ...folder, directory: { recurse: false, jsonnet: {} } }, { files: ['Chart.yaml'] }],
  ['kustomize', { ...folder, helm: {} }, { files: ['Chart.yaml', 'kustomization.yaml'] }],
  ['directory', { ...folder, directory: { recurse: true } }, { files: ['Chart.yaml'] }],
  ['directory', folder, { files: ['a.yaml'] }],
  ['plugin', { ...folder, chart: 'web', plugin: {} }, {}],
  [undefined, folder, { chartPaths: ['other'] }],
])('%s renders %j, given %j', (tool, source, facts) => expect(toolOf(source, facts)).toBe(tool));
