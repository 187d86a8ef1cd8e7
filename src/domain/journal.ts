import type { Role, Usage } from './agent-reply.js';
import { describeGate, type GateReport } from './gate.js';
import { type Review, scoreOf, type Verdict } from './review.js';
import { count, duration } from './text.js';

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
  | { type: 'note'; text: string };

export function describeEntry(entry: Entry): string {
  switch (entry.type) {
    case 'job':
      return `${entry.label} …`;
    case 'call':
      return `${entry.label}: ${entry.failure ?? `done in ${duration(entry.durationMs)}`}`;
    case 'gate':
      return `${entry.label}: ${describeGate(entry.report)}`;
    case 'review': {
      const verdict = entry.verdict.kind === 'pass' ? 'passed' : `not passed (${entry.verdict.why})`;
      return `${entry.label}: score ${scoreOf(entry.review)}, ${count(entry.review.findings.length, 'finding')}, ${verdict}`;
    }
    case 'note':
      return entry.text;
  }
}
