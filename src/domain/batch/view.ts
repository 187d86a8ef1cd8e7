import { NO_EVIDENCE } from '../evidence/summary.js';
import type { Usage } from '../run/agent-reply.js';
import type { EndStatus, RunResult } from '../run/result.js';
import { addSpend, NO_SPEND, type Spend, totalsOf } from '../run/spend.js';
import { type BaseView, firstView } from '../run/view.js';
import type { BatchRequest } from './board.js';

export interface IssueOutcome {
  /** Its place in the batch's order. */
  position: number;
  title: string;
  result: RunResult;
}

/** What a watch shows beyond a batch. */
export interface WatchView {
  label: string;
  everyMs: number;
  today: Usage;
  /** The issues that have had a run, and wait for a person. */
  resting: string[];
  /** The first of the issues that have no run open, and why. */
  waiting: { issue: string; title: string; why: string }[];
}

/** In history, its spend is that of the issues that have ended. */
export interface BatchView extends BaseView {
  kind: 'batch';
  total: number;
  ended: number;
  completed: number;
  active: { run: string; position: number; isChild: boolean }[];
  /** Empty in history, where each is a journal entry. The client fills it in. */
  outcomes: IssueOutcome[];
  /** A watch counts only the issues that the tracker lists now. */
  watch?: WatchView;
}

export function firstBatchView(request: BatchRequest): BatchView {
  const { label, everyMs } = request.selection;
  const watch = label &&
    everyMs && { label, everyMs, today: { tokens: null, costUsd: null }, resting: [], waiting: [] };
  const counts = { total: 0, ended: 0, completed: 0 };
  return { ...firstView(request), kind: 'batch', ...counts, active: [], outcomes: [], ...(watch && { watch }) };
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
export function batchResultOf({ run, status, outcomes, next, notes, watch }: BatchView) {
  const watched = watch && { label: watch.label, today: watch.today, waiting: watch.waiting, notes };
  return { run, status, results: outcomes.map(({ result }) => result), next: next ?? null, ...watched };
}

export type BatchResult = ReturnType<typeof batchResultOf>;

export function batchTotalsOf({ run, status, reason, total, completed }: BatchView) {
  return { run, status, reason, total, completed };
}

export type BatchTotals = ReturnType<typeof batchTotalsOf>;
