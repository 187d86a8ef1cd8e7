import type { Change } from '../delivery/change.js';
import { describeFlaky, gateStateOf, isGreen } from '../evidence/gate.js';
import { scoreOf } from '../evidence/review.js';
import { evidenceOf } from '../evidence/summary.js';
import { withUiNote } from '../evidence/ui.js';
import { whatIsLeft } from '../loop/candidate.js';
import type { Subtask } from '../loop/plan.js';
import type { Carry, IssueRequest } from '../loop/request.js';
import { firstIssueView, type IssueView } from '../loop/view.js';
import { addSpend, NO_SPEND, type Spend } from '../run/spend.js';
import { oneLine } from '../text/text.js';
import {
  afterObjection,
  afterProposal,
  afterTakingIn,
  beforePush,
  type Objected,
  sentBack,
  type TookIn,
} from './delivery.js';
import {
  afterGate,
  afterRelease,
  afterReview,
  afterWriting,
  type Gated,
  type Released,
  type Reviewed,
  type Written,
} from './rounds.js';
import {
  applyToRun,
  type Rules,
  type RunEvent,
  type RunState,
  withNotes,
  withoutDecision,
  withView,
  workOf,
} from './run.js';
import { firstWork, type IssueOutline, type Outset, unjudgedIn, type Work } from './work.js';

export type IssueState = RunState<IssueView, Work>;

export type IssueEvent =
  | { type: 'issue-read'; issue: IssueOutline }
  | { type: 'prepared'; issue: IssueOutline; outset: Outset }
  /** With no subtasks, the plan was unusable. */
  | { type: 'planned'; subtasks: Subtask[] | null }
  | { type: 'round-begun' }
  | Written
  | Gated
  | Released
  | Reviewed
  | { type: 'accepted' }
  /** The run is blocked, so its best work is what it offers. */
  | { type: 'given-up' }
  | { type: 'squashed'; commit: string }
  | { type: 'push-begun'; commit: string }
  | { type: 'proposed'; change: Change; commit: string; at: number }
  | { type: 'queued'; at: number }
  | { type: 'change-found'; change: Change }
  | { type: 'checks-appeared' }
  | Objected
  | TookIn
  | { type: 'merged' };

const GUIDANCE_KEPT = 10;

/** Sets the work, and has the view show its best commit. A decision holds only for the head that was accepted. */
export function withWork(state: IssueState, work: Work, { settings }: IssueRequest): IssueState {
  const best = work.best ?? work.head;
  const next = { ...state, work };
  return withView(state.work?.accepted && !work.accepted ? withoutDecision(next) : next, {
    base: work.base,
    notes: withUiNote(state.view.notes, best.gate),
    commit: best.commit,
    score: best.review && scoreOf(best.review),
    rounds: work.round,
    gates: gateStateOf(best.gate, settings.hardGate),
    left: whatIsLeft(best),
    ...evidenceOf(best),
    provenTests: best.gate?.proof.total ?? 0,
  });
}

function withClosingNotes(state: IssueState, { settings }: IssueRequest): IssueState {
  const { commit, base, gates, costIsPartial, costUsd } = state.view;
  const gate = state.work?.best?.gate;
  return withNotes(
    withView(state, { commit: commit === base ? null : commit }),
    gates === 'none' && 'The project has no build, lint or test gate, so no test was run.',
    gates === 'green' &&
      gate?.hasRunTests === false &&
      'The gates ran no test, so only the review has checked what the change does.',
    !settings.hardGate && 'No gate command was run (--no-hard-gate).',
    costIsPartial && costUsd !== null && 'The cost is partial: not every call reported one.',
  );
}

function applyToIssue(state: IssueState, event: RunEvent | IssueEvent, request: IssueRequest): IssueState {
  const change = (how: (work: Work) => Work) => withWork(state, how(workOf(state)), request);
  switch (event.type) {
    case 'issue-read':
      return withNotes(
        withView(state, { title: event.issue.title }),
        event.issue.criteria === 0 && 'The issue has no acceptance criteria (checkboxes), so only its text was judged.',
      );
    case 'prepared': {
      const { issue, outset } = event;
      const work = firstWork(request, issue, outset);
      // What the owner told an earlier run is told again.
      const prepared = withWork({ ...state, guidance: [...work.guidance, ...state.guidance] }, work, request);
      return withNotes(withView(prepared, { branch: outset.branch }), ...outset.notes);
    }
    case 'planned':
      return change((work) => {
        const todo = event.subtasks ?? work.todo;
        return { ...work, needsPlan: false, todo, plannedUi: todo.some(({ ui }) => ui) };
      });
    case 'round-begun':
      return change((work) => ({ ...work, round: work.round + 1, reviewStands: false }));
    case 'written':
      return withNotes(
        change((work) => afterWriting(work, event, request.settings)),
        event.undone.length > 0 &&
          `Edits to these paths were undone: ${oneLine(event.undone.join(', '), 200)}. --allow <glob> permits them.`,
      );
    case 'gated': {
      const gated = change((before) => {
        const work = afterGate(before, event);
        const lostItsReview = work.accepted && !(isGreen(event.report) && work.head.review);
        return lostItsReview ? sentBack({ ...work, head: { ...work.head, review: null } }, []) : work;
      });
      return withNotes(
        gated,
        ...event.report.flaky.map(describeFlaky),
        event.isKeptApart === true &&
          "Gates went red beside another run's and green alone, so they now run alone. They may share a port or a database.",
      );
    }
    case 'released':
      return change((work) => afterRelease(work, event));
    case 'reviewed':
      return withNotes(
        change((work) => afterReview(work, event)),
        event.agent === workOf(state).head.author && 'self-reviewed: no second agent was available.',
      );
    case 'accepted':
      return change((work) => ({ ...work, accepted: true, best: work.head }));
    case 'given-up':
      return change((work) => ({ ...work, shelved: unjudgedIn(work), head: work.best ?? work.head }));
    case 'squashed':
      return change((work) => ({ ...work, best: { ...work.head, commit: event.commit } }));
    case 'push-begun':
      return change((work) => beforePush(work, event.commit));
    case 'proposed':
      return withView(
        change((work) => afterProposal(work, event)),
        { changeUrl: event.change.url },
      );
    case 'queued':
      return change((work) => ({ ...work, delivery: { ...work.delivery, queuedAt: event.at } }));
    case 'change-found':
      return withView(state, { changeUrl: event.change.url });
    case 'checks-appeared':
      return change((work) => ({ ...work, delivery: { ...work.delivery, hadChecks: true } }));
    case 'objected':
      return change((work) => afterObjection(work, event));
    case 'took-in':
      return change((work) => afterTakingIn(work, event));
    case 'merged':
      return withView(state, { merged: true });
    case 'call-ended': {
      const used = state.guidance.slice(0, event.guidanceUsed);
      const kept =
        used.length > 0
          ? change((work) => ({ ...work, guidance: [...new Set([...work.guidance, ...used])].slice(-GUIDANCE_KEPT) }))
          : state;
      return applyToRun(kept, event, request);
    }
    case 'ending':
      return withClosingNotes(applyToRun(state, event, request), request);
    default:
      return applyToRun(state, event, request);
  }
}

/** By this run and those that it goes on from. */
export function totalSpend({ view }: IssueState, { resume }: IssueRequest): Spend {
  return addSpend(resume?.carry?.spend ?? NO_SPEND, view);
}

function carryOf(state: IssueState, request: IssueRequest): Carry {
  const work = workOf(state);
  const { base, round, gates, todo, plannedUi, digest, challenged, guidance, issueHash, delivery, account } = work;
  return {
    ...{ base, round, gates, todo, plannedUi, digest, challenged, issueHash, delivery, account },
    guidance: [...new Set([...guidance, ...state.guidance])].slice(-GUIDANCE_KEPT),
    best: work.best ?? work.head,
    unjudged: work.shelved ?? unjudgedIn(work),
    spend: totalSpend(state, request),
    folder: request.settings.folders?.work,
    merge: request.settings.mergeIsExplicit ? request.settings.merge : null,
  };
}

export const ISSUE_RULES: Rules<IssueRequest, IssueView, Work, IssueEvent> = {
  firstView: firstIssueView,
  apply: applyToIssue,
  checkpoint: (state, request) => ({ carry: carryOf(state, request) }),
};
