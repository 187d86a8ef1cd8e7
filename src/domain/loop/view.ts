import type { GateState } from '../evidence/gate.js';
import { issueName } from '../issue/issue.js';
import { branchOf } from '../run/request.js';
import type { RunResult, RunSummary } from '../run/result.js';
import { type BaseView, firstView } from '../run/view.js';
import type { IssueRequest } from './request.js';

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
