import type { GateState } from '../evidence/gate.js';
import { NO_EVIDENCE } from '../evidence/summary.js';
import { issueName } from '../issue/issue.js';
import { branchOf } from '../run/request.js';
import type { RunResult, RunSummary } from '../run/result.js';
import type { Settings } from '../run/settings.js';
import { type BaseView, firstView } from '../run/view.js';
import type { IssueRequest } from './request.js';

export type Whereabouts = 'merged' | 'waiting' | 'gone';

export interface IssueView extends BaseView, RunResult {
  kind: 'issue';
  source: string;
  agents: string[];
  gates: GateState;
  base: string | null;
  left: string[];
  /** Its change has landed on the target. */
  merged: boolean;
  /** Where its change is now. Only `status` looks. */
  changeState?: Whereabouts;
  /** How many tests are proof. Only the first are listed. */
  provenTests: number;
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
    ...NO_EVIDENCE,
    provenTests: 0,
  };
}

export function issueBranch(settings: Settings, issue: string): string {
  return branchOf(settings, issueName(issue));
}

/** Exactly the fields that `--json` promises. */
export function resultOf(view: IssueView): RunResult {
  const { run, issue, status, reason, branch, commit, score, rounds, agentCalls, tokens, costUsd, changeUrl } = view;
  const { proof, doubts, probes } = view;
  return {
    ...{ run, issue, status, reason, branch, commit, score, rounds, agentCalls, tokens, costUsd, changeUrl },
    proof,
    doubts,
    probes,
  };
}

export function summaryOf(view: IssueView, status: RunSummary['status'], endedAt: string): RunSummary {
  const { key, title, agents, gates, notes, left, provenTests, approvable } = view;
  return { ...resultOf(view), status, key, title, agents, gates, notes, endedAt, left, provenTests, approvable };
}
