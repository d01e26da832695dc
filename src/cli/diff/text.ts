/** The report for a terminal or a log. */
import { blocksOf } from './details';
import { sectionsOf, totalOf } from './summary';
import { asLine, ASSUMPTION } from './wording';
import { Report } from '../../diff/report';

const [BOLD, RED, GREEN, YELLOW, CYAN] = ['1', '31', '32', '33', '36'];
const BY_TONE = { harm: `${BOLD};${RED}`, caution: `${BOLD};${YELLOW}`, plain: BOLD };
const BY_MARK: Record<string, string> = { '-': RED, '+': GREEN, '!': YELLOW, '@': CYAN, '#': BOLD };

export function asText(report: Report, hasColours: boolean): string {
  const paint = (style: string, text: string): string => (hasColours ? `\x1b[${style}m${text}\x1b[0m` : text);
  const paragraphOf = (title: string, lines: readonly string[]): string =>
    [title, ...lines.map((line) => `  ${line}`)].join('\n');

  const summary = sectionsOf(report, asLine).map(({ title, tone, lines }) =>
    paragraphOf(paint(BY_TONE[tone], title), lines),
  );
  const total = `${paint(BOLD, totalOf(report))} ${ASSUMPTION}`;
  const details = blocksOf(report).map(({ application, title, lines }) => {
    const heading = application === undefined ? title : `${asLine(application)}: ${title}`;
    const painted = lines.map((line) => paint(BY_MARK[line[0]], line));
    return paragraphOf(paint(BOLD, heading), painted);
  });
  return `${[[...summary, total].join('\n'), ...details].join('\n\n')}\n`;
}
