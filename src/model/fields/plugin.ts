import { ArgoGitSourceProps, ToolSettings } from './git';
import { keepZero, listOf, named, required, Spelled, struct, text, textMap, texts } from '../../util/shape';

/** An environment variable of a plugin. */
export interface ArgoPluginVariable {
  /** Its name. */
  readonly name: string;

  /** Its value. */
  readonly value: string;
}

/** A parameter of a plugin. */
export interface ArgoPluginParameter {
  /**
   * Its name.
   *
   * @default - none
   */
  readonly name?: string;

  /**
   * Its value, if that is a string.
   *
   * @default - none
   */
  readonly stringValue?: string;

  /**
   * Its value, if that is a list.
   *
   * @default - none
   */
  readonly arrayValue?: string[];

  /**
   * Its value, if that is a map.
   *
   * @default - none
   */
  readonly mapValue?: { [key: string]: string };
}

/** A folder or a chart that a config management plugin renders. */
export interface ArgoPluginSourceProps extends ArgoGitSourceProps {
  /**
   * The plugin.
   *
   * @default - the first that claims the folder
   */
  readonly pluginName?: string;

  /**
   * Its environment variables.
   *
   * @default - none
   */
  readonly env?: ArgoPluginVariable[];

  /**
   * Its parameters.
   *
   * @default - none
   */
  readonly parameters?: ArgoPluginParameter[];

  /**
   * A chart's name, in place of `path`, where `url` is a Helm repository.
   *
   * @default - none
   */
  readonly chart?: string;
}

export interface PluginSpec extends Spelled<
  Omit<ToolSettings<ArgoPluginSourceProps>, 'parameters'>,
  { pluginName: 'name' }
> {
  parameters?: Spelled<ArgoPluginParameter, { stringValue: 'string'; arrayValue: 'array'; mapValue: 'map' }>[];
}

export const PLUGIN = struct<ToolSettings<ArgoPluginSourceProps>>({
  pluginName: named('name', text),
  env: listOf(struct<ArgoPluginVariable>({ name: required(text), value: required(text) })),
  parameters: listOf(
    struct<ArgoPluginParameter>({
      name: text,
      stringValue: named('string', keepZero(text)),
      arrayValue: named('array', keepZero(texts)),
      mapValue: named('map', keepZero(textMap)),
    }),
  ),
});
