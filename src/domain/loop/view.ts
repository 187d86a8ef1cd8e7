import type { GateState } from '../evidence/gate.js';
import { NO_EVIDENCE } from '../evidence/summary.js';
import { issueName } from '../issue/issue.js';
import { branchOf } from '../run/request.js';
import { isOpen, type RunResult, type RunSummary } from '../run/result.js';
import type { Settings } from '../run/settings.js';
import { addSpend, NO_SPEND, type Spend, totalsOf } from '../run/spend.js';
import { type BaseView, firstView } from '../run/view.js';
import type { IssueRequest } from './request.js';

export type Whereabouts = 'merged' | 'waiting' | 'gone';

export interface IssueView extends BaseView, Omit<RunResult, 'lifetime'> {
  kind: 'issue';
  source: string;
  agents: string[];
  gates: GateState;
  base: string | null;
  left: string[];
  /** Its change has landed on the target. */
  merged: boolean;
  /** Where its change is now. Only `status` looks. */
  changeState?: Whereabouts | 'stale';
  /** How many tests are proof. Only the first are listed. */
  provenTests: number;
  /** By the issue's earlier runs. */
  earlier: Spend;
  /** The issues whose unmerged work its change was built on. */
  builtOn?: string[];
  /** `merge` started it. */
  isLanding?: true;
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
    decisions: [],
    findings: [],
    earlier: request.earlier ?? NO_SPEND,
    ...(request.landsOn && { isLanding: true }),
  };
}

export function issueBranch(settings: Settings, issue: string): string {
  return branchOf(settings, issueName(issue));
}

export const lifetimeOf = (view: IssueView): Spend => addSpend(view.earlier, view);

/** Exactly the fields that `--json` promises. */
export function resultOf(view: IssueView): RunResult {
  const { run, issue, status, reason, branch, commit, score, rounds, changeUrl } = view;
  const { proof, doubts, probes, flows, pictures, decisions, findings } = view;
  return {
    ...{ run, issue, status, reason, branch, commit, score, rounds, ...totalsOf(view), changeUrl },
    ...{ proof, doubts, probes, flows, pictures, decisions, findings },
    lifetime: totalsOf(lifetimeOf(view)),
  };
}

/** The issues that must land for this one to, itself last. */
export const landingOf = ({ builtOn = [], issue }: IssueView) => [...builtOn, issue];

/** The one command that takes an issue further. Null where nothing waits for its owner. */
export function nextCommandOf(view: IssueView): string | null {
  const { issue, status } = view;
  if (status === 'paused') return `autoresearch resume ${issue}`;
  if (view.approvable || view.awaitsDecision) return `autoresearch approve ${issue}`;
  if (isOpen(status) || view.merged || view.changeState === 'merged') return null;
  if (view.next) return view.next;
  const isLocal = status === 'completed' ? view.commit !== null && view.changeUrl === null : view.isLanding;
  if (isLocal) return `autoresearch merge ${landingOf(view).join(' ')}`;
  return status === 'completed' ? null : `autoresearch start -c ${issue}`;
}

export function summaryOf(view: IssueView, status: RunSummary['status'], endedAt: string): RunSummary {
  const { key, title, agents, gates, notes, left, provenTests, publicReason } = view;
  const next = nextCommandOf({ ...view, status, awaitsDecision: false });
  const told = { key, title, agents, gates, notes, left, provenTests, publicReason };
  return { ...resultOf(view), ...told, status, endedAt, next };
}
