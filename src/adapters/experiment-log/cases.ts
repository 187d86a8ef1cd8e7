// A rubric's cases in `final_report.md`.
import { type CaseChange, type CaseRecord, versionsOf } from '../../domain/experiment/rubric-record.js';
import { inertMarkdown } from '../../domain/text/inert-text.js';
import { excerpt, fenced, figure } from '../../domain/text/text.js';

const LONGEST_TEXT = 20_000;

const block = (text: string) => fenced(excerpt(text, LONGEST_TEXT), 'text');

function version(label: string, { score, output, rulings }: CaseRecord): string[] {
  const rows = rulings.map(({ question, result, reason }) => [
    inertMarkdown(question, 500),
    result,
    inertMarkdown(reason, 500),
  ]);
  const table = [['Check', 'Result', 'Reason'], ['---', '---', '---'], ...rows];
  return [
    `#### ${label}: ${figure(score)}`,
    block(output),
    table.map((cells) => `| ${cells.join(' | ')} |`).join('\n'),
  ];
}

export function casesSection(cases: CaseChange[]): string {
  return cases
    .flatMap((each) => [
      `### ${inertMarkdown(each.name, 200)}${each.isHeldOut ? ' (held out)' : ''}`,
      block(each.input),
      ...versionsOf(each).flatMap(([label, record]) => version(label, record)),
    ])
    .join('\n\n');
}
