import { type BaseView, firstView } from './base-view.js';
import { type BatchView, batchResultOf, batchTotalsOf } from './batch/view.js';
import { type ExperimentView, experimentResultOf } from './experiment/view.js';
import type { GateState } from './gate.js';
import { issueName } from './issue.js';
import { type PrdView, prdResultOf } from './prd/run.js';
import { branchOf, type IssueRequest, type Source } from './request.js';
import type { News, RunResult, RunSummary } from './result.js';

export interface IssueView extends BaseView, RunResult {
  kind: 'issue';
  source: string;
  agents: string[];
  gates: GateState;
  base: string | null;
  left: string[];
  /** Its change has landed on the target. */
  merged: boolean;
}

export type View = IssueView | ExperimentView | BatchView | PrdView;

export function firstIssueView(request: IssueRequest): IssueView {
  return {
    ...firstView(request),
    kind: 'issue',
    issue: request.issue,
    source: request.source.kind,
    agents: request.settings.agents.map(({ name }) => name),
    branch: null,
    base: null,
    left: [],
    merged: false,
    commit: null,
    score: null,
    rounds: 0,
    gates: 'not run',
    changeUrl: null,
  };
}

/** A local issue and a hosted one may have the same number, and so the same run id. */
export function isRunOn(source: Source): (view: View) => boolean {
  return (view) => view.kind === 'issue' && view.source === source.kind;
}

export function issueBranch(issue: string): string {
  return branchOf(issueName(issue));
}

/** Exactly the fields that `--json` promises. */
export function resultOf(view: IssueView): RunResult {
  const { run, issue, status, reason, branch, commit, score, rounds, agentCalls, tokens, costUsd, changeUrl } = view;
  return { run, issue, status, reason, branch, commit, score, rounds, agentCalls, tokens, costUsd, changeUrl };
}

export function summaryOf(view: IssueView, status: RunSummary['status'], endedAt: string): RunSummary {
  const { key, title, agents, gates, notes, left } = view;
  return { ...resultOf(view), status, key, title, agents, gates, notes, endedAt, left };
}

function singleResultOf(view: Exclude<View, BatchView>) {
  if (view.kind === 'prd') return prdResultOf(view);
  return view.kind === 'issue' ? resultOf(view) : experimentResultOf(view);
}

/** What `--json` prints for any kind of run. */
export function jsonOf(view: View): object {
  return view.kind === 'batch' ? batchResultOf(view) : singleResultOf(view);
}

/** What the webhook is told of a run's end. A batch's results are not in its view, so it gives its totals. */
export function newsOf(view: View): News {
  return view.kind === 'batch' ? batchTotalsOf(view) : singleResultOf(view);
}
