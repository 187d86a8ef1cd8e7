import type { Backlog, BatchSchedule } from '../../client.js';
import type { IssueOutcome } from '../../domain/batch/view.js';
import { costCell } from '../../domain/run/spend.js';
import { oneLine } from '../../domain/text/text.js';
import { printable } from './printable.js';
import { table } from './table.js';

function why({ state, after, closed, obstacle, priority }: Backlog['items'][number]): string {
  if (obstacle) return `blocked: ${obstacle}`;
  if (state === 'closed') return 'closed already';
  const reasons = [
    after.length > 0 && `after ${after.join(', ')}`,
    closed.length > 0 && `on ${closed.join(', ')} (closed)`,
    priority !== null && `priority ${priority}`,
  ];
  return reasons.filter(Boolean).join('; ') || 'by number';
}

export function printBacklog({ items, skipped, whySkipped }: Backlog, { json }: { json?: boolean }): void {
  const order = items.map((item) => ({ issue: item.id, title: item.title, why: why(item) }));
  const rows = order.map(({ issue, title, why }) => [issue, why, oneLine(title, 60)]);
  const lines = [
    rows.length > 0 ? table([['ISSUE', 'WHY HERE', 'TITLE'], ...rows]) : 'There is no issue to work on.',
    ...whySkipped,
  ];
  console.log(json ? JSON.stringify({ order, skipped }) : printable(lines.join('\n')));
}

export function printSchedules(schedules: BatchSchedule[], { json }: { json?: boolean }): void {
  const rows = schedules.map(({ id, cron, next, project }) => [
    id,
    cron,
    next ? new Date(next).toLocaleString() : 'never',
    project,
  ]);
  const text = rows.length > 0 ? table([['SCHEDULE', 'CRON', 'NEXT', 'PROJECT'], ...rows]) : 'There is no schedule.';
  console.log(json ? JSON.stringify({ schedules }) : text);
}

export function outcomeTable(outcomes: IssueOutcome[]): string {
  const rows = outcomes.map(({ title, result }) => [
    result.issue,
    result.status,
    String(result.score ?? '-'),
    costCell(result),
    oneLine(title, 30),
    oneLine([result.changeUrl ?? result.branch, result.reason].filter(Boolean).join(' · '), 200),
  ]);
  return table([['ISSUE', 'STATUS', 'SCORE', 'COST', 'TITLE', 'RESULT'], ...rows]);
}
