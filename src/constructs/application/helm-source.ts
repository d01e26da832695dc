/** The props of a Helm source, as the part of its spec that is fixed and the inputs for the rest. */
import { ArgoHelmOptions, ArgoHelmSourceProps } from './helm-options';
import { captureLayer, HelmInputs, Layer, VALUES_PROP } from './layers';
import { parameterNameOf } from '../../helm/parameter';
import { SOURCE_OPTIONS } from '../../model/fields/git';
import { HELM_SETTINGS, HelmSpec } from '../../model/fields/helm';
import { SourceSpec } from '../../model/fields/source';
import { formatPath, quote } from '../../util/errors';
import { struct } from '../../util/shape';
import { toSpec } from '../../util/shape-writer';
import { HelmParameter, readValuePath } from '../helm/parameter';
import { HelmValuesFormat } from '../helm/values';

const SETTINGS = struct(HELM_SETTINGS);
const OPTIONS = struct(SOURCE_OPTIONS);

export function helmSpecOf(props: ArgoHelmSourceProps): SourceSpec {
  const { chart, valuesTemplate, parameters = [] } = props;
  const helm = toSpec<HelmSpec>(props, SETTINGS);
  if (valuesTemplate) helm.values = valuesTemplate;
  if (parameters.length > 0) helm.parameters = parameters.map(({ _spec }) => _spec);
  return Object.assign({ helm }, chart._location, toSpec<object>(props, OPTIONS));
}

export function helmInputsOf(props: ArgoHelmSourceProps): HelmInputs {
  const { appVersionPaths = [], valuesFormat = HelmValuesFormat.AUTO, parameters = [] } = props;
  const layers = layersOf(props);
  const hasOtherValues = layers.length > 0 || appVersionPaths.length > 0 || valuesFormat === HelmValuesFormat.OBJECT;
  if (props.valuesTemplate && hasOtherValues) {
    throw new Error(
      'valuesTemplate is written as it is, so values, valueLayers, appVersionPaths and HelmValuesFormat.OBJECT ' +
        'cannot go with it; use one or the other',
    );
  }
  return {
    layers,
    versionPaths: appVersionPaths.map((keys) => readVersionPath(keys, parameters)),
    format: valuesFormat,
    valueFiles: props.valueFiles ?? [],
    fileParameters: props.fileParameters ?? [],
  };
}

function layersOf({ valueLayers = [], values }: ArgoHelmOptions): Layer[] {
  const layers = valueLayers.map((layer, index) => ({
    name: layer._name ?? `valueLayers[${index}]`,
    ...layer._captured,
  }));
  return values ? [...layers, captureLayer(VALUES_PROP, values)] : layers;
}

function readVersionPath(given: string[], parameters: readonly HelmParameter[]): string[] {
  const keys = readValuePath('appVersionPaths', given);
  const hasIndex = keys.some((key) => /^\d+$/.test(key));
  const isDotted = keys.length === 1 && keys[0].includes('.');
  if (hasIndex || isDotted) {
    const fix = 'write each key by itself, as in [["image", "tag"]], and no list index';
    throw new Error(`appVersionPaths has ${JSON.stringify(keys)}; ${fix}`);
  }

  const name = parameterNameOf(keys);
  const rival = parameters.map(({ _spec }) => _spec.name).find((other) => `${name}.`.startsWith(`${other}.`));
  if (rival) {
    throw new Error(`the parameter ${quote(rival)} would override the version at ${formatPath(keys)}; remove it`);
  }
  return keys;
}
