import type { GateState } from '../evidence/gate.js';
import type { Finding } from '../evidence/review.js';
import type { Evidence } from '../evidence/summary.js';
import type { Spend } from './spend.js';

export type OpenStatus = 'running' | 'paused' | 'waiting';
export type EndStatus = 'completed' | 'blocked' | 'failed' | 'aborted' | 'needs_human';
export type Status = OpenStatus | EndStatus;

export interface Ending {
  status: EndStatus;
  reason: string | null;
  /** What to post in its place, where the reason quotes an error or a command's output. */
  publicReason?: string;
  /** A person closed or rejected the change. */
  declined?: true;
  /** `approve` would deliver the change as it is. */
  approvable?: true;
  /** Only the owner's answer, or an edit to the issue, would make another call worth its cost. */
  awaitsAnswer?: true;
  /** Only a maintainer's hold or request stands in the way of its merge, so a watch goes on once that is lifted. */
  isHeld?: true;
  /** Its batch stopped it or ran out of budget, so a later one goes on with it unasked. */
  isInterrupted?: true;
  /** The command to type next, where the status does not tell. */
  next?: string;
}

/** What `--json` prints for a run. Scripts rely on these names. */
export interface RunResult extends Evidence {
  run: string;
  issue: string;
  status: Status;
  reason: string | null;
  branch: string | null;
  commit: string | null;
  score: number | null;
  rounds: number;
  agentCalls: number;
  tokens: number | null;
  costUsd: number | null;
  /** Some or all of the cost was worked out from tokens and a price list. */
  costIsEstimate?: true;
  changeUrl: string | null;
  /** The choices that the issue left open, as the agents made them. */
  decisions: string[];
  /** Those of the last review of the work. */
  findings: Omit<Finding, 'fix'>[];
  /** Over all of the issue's runs. */
  lifetime: Omit<Spend, 'costIsPartial'>;
}

/** The least that the webhook is told. */
export type News = Pick<RunResult, 'run' | 'status' | 'reason'>;

/** An ended run, as told to its issue and to `results.tsv`. */
export interface RunSummary extends RunResult, Pick<Ending, 'publicReason'> {
  status: EndStatus;
  /** Unique to this run of the issue: the marker that makes writing it twice harmless. */
  key: string;
  title: string;
  agents: string[];
  gates: GateState;
  /** What the reader must know, such as "self-reviewed" or a flaky gate. */
  notes: string[];
  /** The unmet criteria, findings and red gates that remain. */
  left: string[];
  /** How many tests are proof. Only the first are listed. */
  provenTests: number;
  /** The command that takes the issue further. */
  next: string | null;
  /** ISO 8601. */
  endedAt: string;
}

export function isOpen(status: Status): status is OpenStatus {
  return status === 'running' || status === 'paused' || status === 'waiting';
}

export function exitCodeOf(status: Status): number {
  if (status === 'completed' || isOpen(status)) return 0;
  return status === 'needs_human' ? 3 : 1;
}

export function describeStatus({ status, reason }: Pick<RunResult, 'status' | 'reason'>): string {
  return reason ? `${status}: ${reason}` : status;
}
