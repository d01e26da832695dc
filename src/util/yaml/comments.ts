import { YamlSource } from './source';
import { ScalarNode, YamlNode } from './tree';

export interface YamlComment {
  readonly line: number;
  /** From its `#` to the end of its line. */
  readonly text: string;
  /** Whether nothing stands before it on its line. */
  readonly isAlone: boolean;
}

/** The comments of one document. Those after it, up to the next `---`, count as its own. */
export function commentsOf(source: YamlSource, roots: readonly YamlNode[], index: number): YamlComment[] {
  const comments: YamlComment[] = [];
  const collect = (from: number, to: number): void => {
    for (const match of source.text.slice(from, to).matchAll(/#.*/g)) {
      const start = from + match.index;
      const before = source.text.slice(source.text.lastIndexOf('\n', start) + 1, start);
      comments.push({ line: source.lineAt(start), text: match[0], isAlone: before.trim() === '' });
    }
  };

  // Outside a scalar, every # starts a comment.
  let offset = index === 0 ? 0 : documentEnd(source, roots, index - 1);
  for (const { start, end, style } of scalarsOf(roots[index])) {
    const headerLength = style === 'block' ? source.restOfLine(start).length : 0;
    collect(offset, start + headerLength);
    offset = end;
  }
  collect(offset, documentEnd(source, roots, index));
  return comments;
}

function documentEnd({ text }: YamlSource, roots: readonly YamlNode[], index: number): number {
  const separator = /^---/gm;
  separator.lastIndex = roots[index].end;
  const isLast = index === roots.length - 1;
  return isLast ? text.length : (separator.exec(text)?.index ?? roots[index + 1].start);
}

/** In the order of the text, and without those that take up none of it. */
function scalarsOf(node: YamlNode): ScalarNode[] {
  if (node.kind === 'list') return node.items.flatMap(scalarsOf);
  if (node.kind === 'map') return node.pairs.flatMap(({ key, value }) => [...scalarsOf(key), ...scalarsOf(value)]);
  return node.kind === 'scalar' && node.start < node.end ? [node] : [];
}
