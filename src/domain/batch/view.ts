import { NO_EVIDENCE } from '../evidence/summary.js';
import type { EndStatus, RunResult } from '../run/result.js';
import { addSpend, NO_SPEND, type Spend, totalsOf } from '../run/spend.js';
import { type BaseView, firstView } from '../run/view.js';
import type { BatchRequest } from './board.js';

export interface Outcome {
  /** Its place in the batch's order. */
  position: number;
  title: string;
  result: RunResult;
}

/** In history, its spend is that of the issues that have ended. */
export interface BatchView extends BaseView {
  kind: 'batch';
  total: number;
  ended: number;
  completed: number;
  active: { run: string; position: number; isChild: boolean }[];
  /** Empty in history, where each is a journal entry. The client fills it in. */
  outcomes: Outcome[];
}

export function firstBatchView(request: BatchRequest): BatchView {
  return { ...firstView(request), kind: 'batch', total: 0, ended: 0, completed: 0, active: [], outcomes: [] };
}

/** The batch with what its running issues have spent so far. A run that it only joined has a budget of its own. */
export function withRunningSpend(view: BatchView, running: BaseView[]): BatchView {
  const own = running.filter((child) => view.active.some(({ run, isChild }) => isChild && run === child.run));
  return { ...view, ...own.reduce<Spend>(addSpend, view) };
}

/** The result of an issue for which no run was started. */
export function resultWithoutRun(run: string, issue: string, status: EndStatus, reason: string): RunResult {
  const unknown = { branch: null, commit: null, score: null, tokens: null, costUsd: null, changeUrl: null };
  const nothing = { ...NO_EVIDENCE, decisions: [], findings: [], lifetime: totalsOf(NO_SPEND) };
  return { run, issue, status, reason, rounds: 0, agentCalls: 0, ...unknown, ...nothing };
}

/** Exactly the fields that `--json` promises. */
export function batchResultOf({ run, status, outcomes, next }: BatchView) {
  return { run, status, results: outcomes.map(({ result }) => result), next: next ?? null };
}

export type BatchResult = ReturnType<typeof batchResultOf>;

export function batchTotalsOf({ run, status, reason, total, completed }: BatchView) {
  return { run, status, reason, total, completed };
}

export type BatchTotals = ReturnType<typeof batchTotalsOf>;
