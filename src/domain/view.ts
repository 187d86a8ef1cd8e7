import { issueName } from './issue.js';
import { branchOf, type IssueRequest, type RunRequest } from './request.js';
import type { RunResult, RunSummary, Status } from './result.js';
import { NO_SPEND, type Spend } from './spend.js';

/** A run as `status` shows it. It lives in the workflow's memo, which can be read with the worker down. */
export interface BaseView extends Spend {
  run: string;
  key: string;
  project: string;
  host: string;
  title: string;
  status: Status;
  reason: string | null;
  /** The step in hand. */
  phase: string | null;
  /** There is something to approve or reject. */
  awaitsDecision: boolean;
  notes: string[];
}

export interface IssueView extends BaseView, RunResult {
  kind: 'issue';
  source: string;
  agents: string[];
  gates: RunSummary['gates'];
  base: string | null;
  left: string[];
}

export type View = IssueView;

export function firstView(request: RunRequest): BaseView {
  const { id, key, project, host, title } = request;
  const open = { status: 'running', reason: null, phase: null, awaitsDecision: false } as const;
  return { run: id, key, project: project.dir, host, title, ...open, notes: [], ...NO_SPEND };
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
