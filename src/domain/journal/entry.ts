import type { IssueOutcome } from '../batch/view.js';
import { describeGate, type GateReport } from '../evidence/gate.js';
import { describeVerdict, type Review, scoreOf, type Verdict } from '../evidence/review.js';
import type { Row } from '../experiment/research.js';
import type { ExperimentView } from '../experiment/view.js';
import type { Role, Usage } from '../run/agent-reply.js';
import { describeStatus } from '../run/result.js';
import { count, duration, figure } from '../text/text.js';

/**
 * What a run tells its followers. Each entry is written to history as a memo, so progress, logs and
 * reports are views of history that need no worker.
 */
export type Entry =
  /** A job starts. `step` names its output, and `adapter` the agent kind that can narrate it. */
  | { type: 'job'; step: string; label: string; adapter: string | null }
  | { type: 'call'; label: string; agent: string; role: Role; usage: Usage; durationMs: number; failure: string | null }
  | { type: 'gate'; label: string; round: number; commit: string; report: GateReport }
  | { type: 'review'; label: string; round: number; agent: string; commit: string; review: Review; verdict: Verdict }
  | { type: 'iteration'; row: Row; metric: ExperimentView['metric'] }
  | ({ type: 'outcome' } & IssueOutcome)
  | { type: 'note'; text: string };

/** The end of a review's call says less than the review's own entry, which follows at once. */
export function isRedundant(entry: Entry): boolean {
  return entry.type === 'call' && entry.role === 'review' && entry.failure === null;
}

function describeIteration(row: Row, { name, baseline, best }: ExperimentView['metric']): string {
  const measured = row.metric === null ? '' : ` at ${name} ${figure(row.metric)}`;
  if (row.status === 'baseline') return `${row.description}${measured} (${row.notes})`;
  const soFar = `baseline ${figure(baseline ?? 0)}, best ${figure(best ?? 0)}`;
  return `iteration ${row.iteration}: ${row.status}${measured}: ${row.description} (${row.notes}) · ${soFar}`;
}

export function describeEntry(entry: Entry): string {
  switch (entry.type) {
    case 'job':
      return `${entry.label} …`;
    case 'call':
      return `${entry.label}: ${entry.failure ?? `done in ${duration(entry.durationMs)}`}`;
    case 'gate':
      return `${entry.label}: ${describeGate(entry.report)}`;
    case 'review':
      return `${entry.label}: score ${scoreOf(entry.review)}, ${count(entry.review.findings.length, 'finding')}, ${describeVerdict(entry.verdict)}`;
    case 'iteration':
      return describeIteration(entry.row, entry.metric);
    case 'outcome':
      return `Issue ${entry.result.issue}: ${describeStatus(entry.result)}`;
    case 'note':
      return entry.text;
  }
}
