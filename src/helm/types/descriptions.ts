/** What a chart's own comments say of a value. */
import { getPath } from '../../util/json';
import { memoize } from '../../util/memoize';
import { YamlDocument } from '../../util/yaml/reader';
import { Place, ValueModel } from '../keys/value-model';

/** helm-docs starts a description so. */
const HELM_DOCS = /^#+ --(\s|$)/;
/** Bitnami's charts name the key, and may do so far from it. */
const PARAMETER = /^#+ @param (\S+) +(?:\[[^\]]*\] *)?(.*)/;
const FOR_OTHER_TOOLS =
  /^#+\s*(@(default|schema|section|notationType|ignored?|raw|param|skip|extra)\b|\+docs:|yaml-language-server)/;
/** A value that is commented out, as an example of the key above. */
const EXAMPLE = /^#+(\s{2,}\S|\s*- |\s*[a-z][\w./-]*:( \S*)?$)/;

interface Comments {
  /** Those that have a line to themselves. */
  readonly byLine: ReadonlyMap<number, string>;
  readonly byParameter: ReadonlyMap<string, string>;
}

export function describeValue({ places, schemas }: ValueModel): string | undefined {
  return places.map(commentAt).find(Boolean) ?? schemas.map(({ description }) => description).find(Boolean);
}

function commentAt({ chart: { document }, path }: Place): string | undefined {
  if (!document || path.length === 0 || getPath(document.data, path) === undefined) return undefined;
  const { byLine, byParameter } = commentsIn(document);
  const named = byParameter.get(path.join('.'));
  const line = document.lineOf(path);
  const sharesLine = path.length > 1 && document.lineOf(path.slice(0, -1)) === line;
  if (named || sharesLine) return named;

  const above: string[] = [];
  while (byLine.has(line - above.length - 1)) above.unshift(byLine.get(line - above.length - 1)!);
  return textOf(above);
}

function textOf(comments: readonly string[]): string {
  const marked = comments.map((each) => HELM_DOCS.test(each)).lastIndexOf(true);
  const start = marked >= 0 ? marked : comments.findIndex((each) => !EXAMPLE.test(each));
  const kept = start < 0 ? [] : comments.slice(start).filter((each) => !FOR_OTHER_TOOLS.test(each));
  const lines = kept.map((each) => each.replace(/^#+( --)? ?/, '').trimEnd());
  return lines.join('\n').trim();
}

const commentsIn = memoize((document: YamlDocument): Comments => {
  const comments = document.comments().filter(({ isAlone }) => isAlone);
  const parameters = comments.map(({ text }) => PARAMETER.exec(text)).filter((match) => match !== null);
  return {
    byLine: new Map(comments.map(({ line, text }) => [line, text])),
    byParameter: new Map(parameters.map(([, name, description]) => [name, description])),
  };
});
