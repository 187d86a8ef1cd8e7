import type { Usage } from '../run/agent-reply.js';
import { type Amounts, isCounted } from '../run/budget.js';
import { type CallOutcome, spendOf } from '../run/call.js';
import { hasRoomFor, LONGEST_GUIDANCE } from '../run/guidance.js';
import type { Aside, Claim, RunRequest } from '../run/request.js';
import type { Ending, OpenStatus } from '../run/result.js';
import type { Roster } from '../run/rotation.js';
import type { Settings } from '../run/settings.js';
import { type CallKind, peaksOf, type Share, withPeaks } from '../run/share.js';
import { addSpend, NO_SPEND } from '../run/spend.js';
import type { BaseView } from '../run/view.js';
import { clip } from '../text/text.js';
import { type Decision, type RunState, withLimits, withNotes, withoutDecision, withSpend, withView } from './run.js';

/** What can happen to any kind of run. */
export type RunEvent =
  | { type: 'pause-asked'; why: string }
  | { type: 'resume-asked' }
  | { type: 'abort-asked'; ending?: Ending }
  | { type: 'steered'; text: string }
  | { type: 'decision-asked' }
  | { type: 'decided'; decision: Decision }
  | { type: 'decision-used' }
  | { type: 'batch-heard'; siblingsSpend: Usage; limitedUntil: Roster['limitedUntil']; claim?: Claim }
  | { type: 'batch-gone' }
  | { type: 'stood-aside'; aside: Aside }
  | { type: 'share-claimed'; call: CallKind }
  | { type: 'share-taken'; share: Share }
  | { type: 'share-released'; share: Share | null }
  | { type: 'held-back'; amounts: Amounts }
  | { type: 'call-refused'; reason: string }
  | { type: 'step-named' }
  | { type: 'job-taken-up' }
  | { type: 'phase-begun'; phase: string }
  | { type: 'status-changed'; status: OpenStatus; reason: string | null }
  /** A wait for a person, or for a watch's budget, does not count against the time budget. */
  | { type: 'clock-stood-still'; ms: number }
  | { type: 'call-begun' }
  /** `guidanceUsed` has the lines that an agent who could act on them has now had. */
  | { type: 'call-ended'; agent: string; writes: boolean; outcome: CallOutcome<unknown>; guidanceUsed: string[] }
  | { type: 'call-cut-short' }
  | { type: 'agent-benched'; agent: string; until: number }
  | { type: 'agent-dropped'; agent: string; why: string }
  | { type: 'noted'; text: string }
  | { type: 'ending'; ending: Ending }
  | { type: 'closed' };

function afterCall<V extends BaseView, W>(
  state: RunState<V, W>,
  { agent, writes, outcome, guidanceUsed }: Extract<RunEvent, { type: 'call-ended' }>,
  { settings }: RunRequest,
): RunState<V, W> {
  const hasNoCost = outcome.usage.costUsd === null;
  const { budget } = settings;
  const isUncounted = (outcome.kind === 'answer' || outcome.kind === 'timeout') && !isCounted(budget, outcome.usage);
  const escapesBudget = budget.usd !== null && !budget.isDefault && hasNoCost && outcome.kind === 'answer';
  const lacksPrice = escapesBudget && budget.tokens === null && outcome.usage.tokens !== null;
  const counted = {
    ...state,
    ...(lacksPrice && { unpriced: agent }),
    guidance: guidanceUsed.length > 0 ? state.guidance.filter((line) => !guidanceUsed.includes(line)) : state.guidance,
    peaks: withPeaks(state.peaks, peaksOf({ agent, writes }, outcome)),
    uncountedCalls: state.uncountedCalls + Number(isUncounted),
  };
  return withNotes(
    withSpend(counted, spendOf(outcome)),
    escapesBudget &&
      `${agent} reports no cost, so the dollar budget does not count it. Set its price, budget.tokens or budget.time.`,
  );
}

/** With nobody to share out the budget, each run that was left behind keeps an equal part of the rest. */
function orphaned<V extends BaseView, W>(state: RunState<V, W>, { budget, concurrency }: Settings): RunState<V, W> {
  const elsewhere = addSpend(NO_SPEND, state.spendElsewhere ?? {});
  const spent = addSpend(elsewhere, state.view);
  const theirs = (limit: number | null, used: number | null) =>
    limit && Math.max(0, limit - (used ?? 0)) * (1 - 1 / concurrency);
  const tokens = theirs(budget.tokens, spent.tokens);
  const kept = { costUsd: theirs(budget.usd, spent.costUsd), tokens: tokens && Math.ceil(tokens) };
  return { ...state, isOrphan: true, claim: null, spendElsewhere: addSpend(elsewhere, kept) };
}

export function applyToRun<V extends BaseView, W>(
  state: RunState<V, W>,
  event: RunEvent,
  request: RunRequest,
): RunState<V, W> {
  switch (event.type) {
    case 'pause-asked':
      return { ...state, pause: state.pause ?? event.why };
    case 'resume-asked':
      return { ...state, pause: null };
    case 'abort-asked':
      return { ...state, aborted: true, stoppedAs: state.aborted ? state.stoppedAs : event.ending };
    case 'steered': {
      const text = clip(event.text.trim(), LONGEST_GUIDANCE);
      if (!hasRoomFor(text, state.guidance)) return withNotes(state, 'Guidance was left out, as there is too much.');
      return { ...state, guidance: [...state.guidance, text] };
    }
    case 'decision-asked':
      return withView(state, { awaitsDecision: true });
    case 'decided':
      return state.view.awaitsDecision ? { ...state, decision: event.decision } : state;
    case 'decision-used':
      return withoutDecision(state);
    case 'batch-heard': {
      if (state.isOrphan) return state;
      const claim = event.claim && event.claim.number === state.claim?.number ? event.claim : state.claim;
      return withLimits({ ...state, spendElsewhere: event.siblingsSpend, claim }, event.limitedUntil);
    }
    case 'batch-gone':
      return state.isOrphan ? state : orphaned(state, request.settings);
    case 'stood-aside':
      return { ...state, aside: event.aside };
    case 'share-claimed':
      return { ...state, claims: state.claims + 1, claim: { ...event.call, number: state.claims, allotment: null } };
    case 'share-taken':
      return { ...state, held: [...state.held, event.share] };
    case 'share-released':
      return { ...state, claim: null, held: state.held.filter((share) => share !== event.share) };
    case 'held-back':
      // A call that was refused may be paid for now, and is refused again if not.
      return { ...state, heldBack: event.amounts, refusal: null };
    case 'call-refused':
      return { ...state, refusal: event.reason };
    case 'step-named':
      // The run has gone another way than before it was carried over, so it will not reach those jobs.
      return { ...state, steps: state.steps + 1, begun: [] };
    case 'job-taken-up':
      return { ...state, begun: state.begun.slice(1) };
    case 'phase-begun':
      return withView(state, { phase: event.phase });
    case 'status-changed':
      return withView(state, { status: event.status, reason: event.reason });
    case 'clock-stood-still':
      return { ...state, clockStart: state.clockStart + event.ms };
    case 'call-begun':
      return withSpend({ ...state, aside: undefined }, { agentCalls: 1 });
    case 'call-ended':
      return afterCall(state, event, request);
    case 'call-cut-short':
      // What it had spent by then is unknown.
      return withSpend(state, { costIsPartial: true });
    case 'agent-benched':
      return withLimits(state, { [event.agent]: event.until });
    case 'agent-dropped': {
      const dropped = { ...state.roster.dropped, [event.agent]: event.why };
      return withNotes({ ...state, roster: { ...state.roster, dropped } }, `${event.agent} was dropped: ${event.why}`);
    }
    case 'noted':
      return withNotes(state, event.text);
    case 'ending':
      return { ...state, ending: event.ending };
    case 'closed':
      return withView(state, { ...state.ending, phase: null, awaitsDecision: false });
  }
}

/** The rules of one kind of run. `E` is what can happen to this kind alone. */
export interface Rules<R extends RunRequest, V extends BaseView, W, E> {
  firstView(request: R): V;
  /** The one function through which its state changes. */
  apply(state: RunState<V, W>, event: RunEvent | E, request: R): RunState<V, W>;
  /** The memo fields from which `-c` goes on, even after a Terminate. */
  checkpoint?(state: RunState<V, W>, request: R): Record<string, unknown>;
}
