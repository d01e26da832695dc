import { Captured, captureValues, NULL_MARKER } from '../../helm/capture';
import { readValues } from '../../helm/values-reader';
import { within } from '../../util/errors';
import { readText } from '../../util/files';
import { shareAcrossCopies } from '../../util/identity';
import { MAX_VALUES_FILE_BYTES } from '../../util/limits';
import { required, text as textShape } from '../../util/shape';
import { readArgument } from '../../util/shape-reader';

/** How values are written into an Application. */
export enum HelmValuesFormat {
  /** `valuesObject`, unless that could lose something; then `values` text. */
  AUTO = 'auto',
  /** Always `valuesObject`. Values that it could lose are refused. Choose this if you patch `valuesObject`. */
  OBJECT = 'object',
  /** Always `values` text. */
  TEXT = 'text',
}

/** One immutable layer of Helm values. */
export class HelmValues {
  /**
   * Stands for null, which deletes a chart's default.
   *
   * Outside TypeScript and JavaScript a real null is dropped before it reaches this library, so use this.
   */
  public static readonly NULL: any = NULL_MARKER;

  /**
   * A layer that holds a copy of these values.
   *
   * @param values Maps, lists, strings, numbers, booleans, `Lazy` values, and null or `HelmValues.NULL`.
   * @param name What `valueOrigin` calls this layer. By default, its place among the layers.
   */
  public static fromObject(values: { [key: string]: any }, name?: string): HelmValues {
    readArgument('HelmValues.fromObject', 'name', name, textShape);
    return new HelmValues(
      within(name ?? 'HelmValues.fromObject', () => captureValues(values, ['values'])),
      name,
    );
  }

  /**
   * A layer that is read from a YAML or JSON file now, as Helm would read it.
   *
   * @param path A relative path starts at the working directory.
   */
  public static fromFile(path: string): HelmValues {
    readArgument('HelmValues.fromFile', 'path', path, required(textShape));
    return new HelmValues(
      { data: within(path, () => readValues(readText(path, MAX_VALUES_FILE_BYTES))), hasTokens: false },
      path,
    );
  }

  /**
   * A layer that is read from YAML text, as Helm would read it.
   *
   * @param text One YAML document.
   * @param name What errors and `valueOrigin` call this layer. By default, its place among the layers.
   */
  public static fromYaml(text: string, name?: string): HelmValues {
    readArgument('HelmValues.fromYaml', 'text', text, required(textShape));
    readArgument('HelmValues.fromYaml', 'name', name, textShape);
    return new HelmValues(
      { data: within(name ?? 'HelmValues.fromYaml', () => readValues(text)), hasTokens: false },
      name,
    );
  }

  /** @internal */
  public readonly _captured: Captured;
  /** @internal */
  public readonly _name?: string;

  private constructor(captured: Captured, name: string | undefined) {
    this._captured = captured;
    this._name = name;
  }
}

shareAcrossCopies(HelmValues, 'HelmValues');
