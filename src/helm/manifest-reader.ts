import * as fs from 'fs';
import { MAX_MANIFEST_FILE_BYTES, MAX_MANIFEST_TOKENS } from './limits';
import { YamlError } from './yaml-converter';
import { readYaml, YamlDocument } from './yaml-reader';
import { describe } from '../util/errors';
import { listFiles, readText } from '../util/files';
import { isMap, JsonMap, KeyPath } from '../util/json';

/** One object of a file. */
export interface FoundObject {
  readonly object: JsonMap;
  readonly document: YamlDocument;
  lineOf(path: KeyPath): number;
}

/** The objects of a YAML or JSON text, with each List opened. A document that is a map with no kind is kept too. */
export function readObjects(text: string): FoundObject[] {
  return readYaml(text, MAX_MANIFEST_TOKENS).flatMap((document) => {
    const open = (data: unknown, at: KeyPath): FoundObject[] => {
      if (data === null) return [];
      if (Array.isArray(data) && at.length === 0) return data.flatMap((item, i) => (isMap(item) ? open(item, [i]) : []));
      if (!isMap(data)) throw new YamlError(document.lineOf(at), `this is ${describe(data)}, and no Kubernetes object`);
      if (String(data.kind).endsWith('List') && Array.isArray(data.items)) return data.items.flatMap((item, i) => open(item, [...at, 'items', i]));
      return [{ object: data, document, lineOf: (path) => document.lineOf([...at, ...path]) }];
    };
    return open(document.data, []);
  });
}

/** `-` is standard input. */
export function readObjectFile(file: string): FoundObject[] {
  return readObjects(readText(file === '-' ? 0 : file, MAX_MANIFEST_FILE_BYTES));
}

/** The file itself, or the YAML and JSON files beneath a folder. */
export function manifestFiles(place: string): string[] {
  return fs.statSync(place, { throwIfNoEntry: false })?.isDirectory() ? listFiles(place).filter((file) => /\.(ya?ml|json)$/i.test(file)) : [place];
}
