import { captureValues } from './capture';
import { mergeValues } from './merge';
import { DataError, describe } from '../util/errors';
import { refusePast } from '../util/files';
import { isMap, Json, JsonMap } from '../util/json';
import { MAX_VALUES_FILE_BYTES } from '../util/limits';
import { readYaml, YamlDocument } from '../util/yaml/reader';
import { UnsupportedYamlError, YamlError } from '../util/yaml/source';

/** Reads a values file as Helm does, and refuses one that Helm 3 and 4 read differently. */
export function readValues(text: string): JsonMap {
  return valuesIn(readValuesDocuments(text));
}

export function readValuesDocuments(text: string): YamlDocument[] {
  refusePast(Buffer.byteLength(text), MAX_VALUES_FILE_BYTES);
  return readYaml(text);
}

export function valuesIn(documents: readonly YamlDocument[]): JsonMap {
  const [document, second] = documents.filter(({ data }) => data !== null);
  if (!document) return {};
  if (second) {
    const cause = 'a second document starts here, which Helm 3 ignores and Helm 4 merges';
    throw new UnsupportedYamlError(second.lineOf([]), `${cause}; make each document a layer of its own`);
  }
  if (!isMap(document.data)) {
    const cause = `the document is ${describe(document.data)}, but values must be a map`;
    throw new YamlError(document.lineOf([]), `${cause}; write "key: value" lines`);
  }
  if (document.unendedBlockLine) {
    const cause =
      'this block string ends the text with no final newline, where Helm 4 adds one to it and Helm 3 does not';
    throw new UnsupportedYamlError(document.unendedBlockLine, `${cause}; end the text with a newline`);
  }
  try {
    return captureValues(document.data, []).data;
  } catch (failure) {
    if (failure instanceof DataError) throw new UnsupportedYamlError(document.lineOf(failure.path), failure.message);
    throw failure;
  }
}

/** A map that Helm has accepted already. Nothing, if it is in a form that our reader refuses. */
export function readLeniently(content: string = '{}', parse?: (content: string) => Json): JsonMap | undefined {
  try {
    const documents = parse ? [parse(content)] : readYaml(content).map(({ data }) => data);
    return mergeValues(documents.filter(isMap));
  } catch {
    return undefined;
  }
}
