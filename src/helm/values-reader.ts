import { captureValues } from './capture';
import { DataError, describe } from '../util/errors';
import { refusePast } from '../util/files';
import { isMap, JsonMap } from '../util/json';
import { MAX_VALUES_FILE_BYTES } from '../util/limits';
import { readYaml } from '../util/yaml/reader';
import { UnsupportedYamlError, YamlError } from '../util/yaml/source';

/** Reads a values file as Helm does, and refuses one that Helm 3 and 4 read differently. */
export function readValues(text: string): JsonMap {
  refusePast(Buffer.byteLength(text), MAX_VALUES_FILE_BYTES);
  const [document, second] = readYaml(text).filter(({ data }) => data !== null);
  if (!document) return {};
  if (second) {
    throw new UnsupportedYamlError(
      second.lineOf([]),
      'a second document starts here, which Helm 3 ignores and Helm 4 merges; make each document a layer of its own',
    );
  }
  if (!isMap(document.data)) {
    throw new YamlError(
      document.lineOf([]),
      `the document is ${describe(document.data)}, but values must be a map; write "key: value" lines`,
    );
  }
  if (document.unendedBlockLine) {
    throw new UnsupportedYamlError(
      document.unendedBlockLine,
      'this block string ends the text with no final newline, where Helm 4 adds one to it and Helm 3 does not; end the text with a newline',
    );
  }
  try {
    return captureValues(document.data, []).data;
  } catch (error) {
    throw error instanceof DataError ? new UnsupportedYamlError(document.lineOf(error.path), error.message) : error;
  }
}
