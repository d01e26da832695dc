/** What cdk8s itself does to an object, which no check of manifests can see. */
import { Yaml } from 'cdk8s';
import { ArgoApiObject } from './api-object';
import { about } from './place';
import { between, PlacedProblems } from '../checks/check';
import { findingsOf } from '../checks/list';
import { mayBeAltered } from '../helm/lossless';
import { ArgoCheck } from '../model/check-names';
import { Entry } from '../model/entry';
import { isCarrier } from '../model/fields/carriers';
import { error, Finding, warning } from '../model/finding';
import { formatPath, quote } from '../util/errors';
import { findStrings, getPath, PlacedString } from '../util/json';
import { readYaml } from '../util/yaml/reader';

export function checkWriting(entry: Entry, object: ArgoApiObject): Finding[] {
  // The check of values looks into valuesObject.
  const suspects = findStrings(entry.manifest, [], mayBeAltered, 'valuesObject');
  const findings = suspects.length > 0 ? findingsOf(ArgoCheck.ALTERED_TEXT, checkAlteredText(entry, suspects)) : [];
  if (object.chart.namespace === undefined) return findings;
  return [...findings, ...findingsOf(ArgoCheck.CHART_NAMESPACE, checkChartNamespace(entry, object))];
}

function* checkAlteredText(entry: Entry, suspects: readonly PlacedString[]): PlacedProblems {
  for (const { text, at } of suspects) {
    if (survivesYaml(text)) continue;
    const shown = isCarrier(entry.manifest) ? 'a text' : quote(text);
    const cause = `${formatPath(at)} is ${shown}, which cdk8s writes as YAML that Kubernetes reads differently`;
    yield between([entry], error(at, cause, 'change the text'));
  }
}

function survivesYaml(text: string): boolean {
  // Go, unlike our reader, refuses a block string whose first line starts with a tab.
  if (/^\n*\t[^]*\n|^\n+\t/.test(text)) return false;
  try {
    const [document] = readYaml(Yaml.stringify({ list: [{ text }], last: 0 }));
    return getPath(document.data, ['list', 0, 'text']) === text;
  } catch {
    return false;
  }
}

function* checkChartNamespace({ instance }: Entry, { chart, metadata, resource }: ArgoApiObject): PlacedProblems {
  const isChosen = metadata.ownNamespace !== undefined || instance.isShared;
  if (isChosen || chart.namespace === instance.namespace) return;
  const problem = warning(
    [],
    `its Argo CD objects go to the namespace "${instance.namespace}" and not to the Chart's ` +
      `${quote(String(chart.namespace))}, where Argo CD would ignore them`,
    'apply an ArgoInstance or set metadata.namespace',
  );
  yield about([chart, resource], problem);
}
