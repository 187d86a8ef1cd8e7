import type { Change } from '../delivery/change.js';
import type { Car } from '../delivery/train.js';
import { describeFlaky, gateStateOf } from '../evidence/gate.js';
import { scoreOf } from '../evidence/review.js';
import { evidenceOf, provenTestsOf } from '../evidence/summary.js';
import { whatIsLeft } from '../loop/candidate.js';
import type { Subtask } from '../loop/plan.js';
import type { IssueRequest } from '../loop/request.js';
import { firstIssueView, type IssueView } from '../loop/view.js';
import { oneLine } from '../text/text.js';
import { carryOf } from './carry.js';
import {
  afterFailedLanding,
  afterObjection,
  afterProposal,
  afterRegating,
  afterRiding,
  afterStacking,
  afterTakingIn,
  beforePush,
  type Objected,
  type TookIn,
  type Untried,
} from './delivery.js';
import { firstWork, type Outset } from './first-work.js';
import {
  afterGate,
  afterRelease,
  afterReview,
  afterTaskChange,
  afterWriting,
  type Gated,
  type Released,
  type Reviewed,
  type Written,
} from './rounds.js';
import { type RunState, withNotes, withoutDecision, withView, workOf } from './run.js';
import { applyToRun, type Rules, type RunEvent } from './run-events.js';
import { type IssueOutline, isBlank, unjudgedIn, type Work } from './work.js';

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
  /** The issue's text has changed, or the owner has given guidance, since the head was reviewed. */
  | { type: 'task-changed'; issue: Pick<IssueOutline, 'hash' | 'hasFlows'> }
  | { type: 'accepted' }
  /** No fixer has mended the defects of the best commit, so that is offered to the owner. */
  | { type: 'best-accepted' }
  /** The run is blocked, so its best work is what it offers. */
  | { type: 'given-up' }
  | { type: 'squashed'; commit: string }
  | { type: 'push-begun'; commit: string }
  | { type: 'proposed'; change: Change; commit: string; at: number }
  /** With no time, the queue has dropped it. */
  | { type: 'queued'; at: number | undefined }
  | { type: 'stacked'; car: Car }
  | { type: 'change-found'; change: Change }
  | { type: 'checks-appeared' | 'checks-missed' }
  /** The head has passed its gates together with the target, and is merged as it was pushed. */
  | { type: 'trial-passed'; untried: Untried }
  | Objected
  | TookIn
  /** With `car`, as it was stacked in the merge train. */
  | { type: 'merged'; car?: Car };

const MOST_FINDINGS = 20;

/** Sets the work, and has the view show its best commit. A decision holds only for the head that was accepted. */
export function withWork(state: IssueState, work: Work, { settings }: IssueRequest): IssueState {
  const best = work.best ?? work.head;
  const next = { ...state, work };
  return withView(state.work?.accepted && !work.accepted ? withoutDecision(next) : next, {
    base: work.base,
    commit: best.commit,
    score: best.review && scoreOf(best.review),
    rounds: work.round,
    gates: gateStateOf(best.gate, settings.hardGate),
    left: whatIsLeft(best),
    ...evidenceOf(best),
    provenTests: provenTestsOf(best),
  });
}

export function hasUnheardGuidance({ work, guidance }: IssueState): boolean {
  const review = work?.head.review;
  return Boolean(review) && (review?.heard ?? 0) < guidance.length;
}

function withClosingNotes(state: IssueState, { settings }: IssueRequest): IssueState {
  const { work, view } = state;
  const { issue, commit, gates, costIsPartial, costUsd } = view;
  const { gate, review } = work?.best ?? work?.head ?? {};
  const findings = review?.findings
    .slice(0, MOST_FINDINGS)
    .map(({ fix: _, ...finding }) => ({ ...finding, problem: oneLine(finding.problem, 400) }));
  return withNotes(
    withView(state, {
      commit: work && (isBlank(work, commit) || gate?.isUnchanged) ? null : commit,
      builtOn: work?.stack?.layers.map(({ id }) => id),
      decisions: work?.decisions ?? [],
      findings: findings ?? [],
    }),
    state.ending?.status === 'completed' &&
      hasUnheardGuidance(state) &&
      `Your last guidance came too late for any agent. To have it followed: autoresearch revise ${issue} "…"`,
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
      const prepared = withWork(state, firstWork(request, issue, outset), request);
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
    case 'gated':
      return withNotes(
        change((work) => (work.accepted ? afterRegating : afterGate)(work, event)),
        ...event.report.flaky.map(describeFlaky),
        event.isKeptApart === true &&
          "Gates went red beside another run's and green alone, so they now run alone. They may share a port or a database.",
      );
    case 'released':
      return change((work) => afterRelease(work, event));
    case 'reviewed':
      return withNotes(
        change((work) => afterReview(work, event)),
        event.agent === workOf(state).head.author && 'self-reviewed: no second agent was available.',
      );
    case 'task-changed':
      return change((work) => afterTaskChange(work, event.issue));
    case 'best-accepted':
      return change((work) => ({ ...work, accepted: true, head: work.best ?? work.head }));
    case 'accepted':
      return change((work) => ({ ...work, accepted: true, best: work.head }));
    case 'given-up':
      return change((work) => ({ ...work, shelved: unjudgedIn(work), head: work.best ?? work.head }));
    case 'squashed':
      return change((work) => {
        const head = { ...work.head, commit: event.commit };
        return { ...work, head, best: head, delivery: { ...work.delivery, squashed: event.commit } };
      });
    case 'push-begun':
      return change((work) => beforePush(work, event.commit, request.settings.signOff));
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
    case 'checks-missed':
      return change((work) => ({ ...work, delivery: { ...work.delivery, missedChecks: true } }));
    case 'trial-passed':
      return change((work) => ({ ...work, ...event.untried, best: event.untried.head }));
    case 'objected':
      return change((work) => afterObjection(work, event));
    case 'took-in':
      return change((work) => afterTakingIn(work, event));
    case 'merged':
      return withView(
        change((work) => (event.car ? afterRiding(work, event.car) : work)),
        { merged: true },
      );
    case 'stacked':
      return change((work) => afterStacking(work, event.car));
    case 'call-ended':
      // An issue's guidance stands, so none is used up.
      return applyToRun(state, { ...event, guidanceUsed: [] }, request);
    case 'ending': {
      const found = request.landsOn && state.work && event.ending.status !== 'needs_human' && request.resume?.carry;
      const left = found ? change((work) => afterFailedLanding(work, found)) : state;
      return withClosingNotes(applyToRun(left, event, request), request);
    }
    default:
      return applyToRun(state, event, request);
  }
}

export const ISSUE_RULES: Rules<IssueRequest, IssueView, Work, IssueEvent> = {
  firstView: firstIssueView,
  apply: applyToIssue,
  checkpoint: (state, request) => ({ carry: carryOf(state, request) }),
};
