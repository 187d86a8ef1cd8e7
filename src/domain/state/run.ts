import type { Usage } from '../run/agent-reply.js';
import { type Amounts, isCounted, NOTHING } from '../run/budget.js';
import type { Attempt, CallOutcome } from '../run/call.js';
import { hasRoomFor, LONGEST_GUIDANCE } from '../run/guidance.js';
import type { Claim, RunRequest } from '../run/request.js';
import type { Ending, OpenStatus } from '../run/result.js';
import type { Roster } from '../run/rotation.js';
import type { Settings } from '../run/settings.js';
import { type CallKind, type Peak, peaksOf, type Share, withPeaks } from '../run/share.js';
import { addSpend, NO_SPEND, type Spend } from '../run/spend.js';
import type { BaseView } from '../run/view.js';
import { clip } from '../text/text.js';

export type Decision = 'approve' | 'reject';

/** A job that began before the run was carried over. The run takes it up when it reaches that step again. */
export type BegunJob =
  | { kind: 'commands'; step: string; commit: string | null }
  /** `outcome` is null for a call in flight. Otherwise it fits the step that made the call, whichever that was. */
  | { kind: 'call'; step: string; attempt: Attempt; outcome: CallOutcome<never> | null };

/** All that a run knows. It takes this with it when it continues as new. */
export interface RunState<V extends BaseView = BaseView, W = unknown> {
  readonly view: Readonly<V>;
  /** What is particular to its kind of run. Null until the first step has found it. */
  readonly work: Readonly<W> | null;
  /** How many steps have been named. */
  readonly steps: number;
  readonly begun: BegunJob[];
  readonly roster: Roster;
  /** What else counts against its budget: the rest of its batch, or a batch's running issues. */
  readonly spendElsewhere: Usage | null;
  readonly peaks: Peak[];
  /** Calls whose usage the budget could not count. */
  readonly uncountedCalls: number;
  /** Why a call was refused, although the budget was not used up. */
  readonly refusal: string | null;
  /** The agent that has turned out to have no price, so that the budget cannot limit it. */
  readonly unpriced: string | null;
  /** The shares of its calls in hand, where no batch keeps count of them. */
  readonly held: Share[];
  /** Kept for its last steps, and so not to be spent before. */
  readonly heldBack: Amounts;
  readonly claim: Claim | null;
  /** How many claims it has made. */
  readonly claims: number;
  /** Its batch has ended before it. */
  readonly isOrphan: boolean;
  readonly guidance: string[];
  /** Why it is to pause, or null if it is not. */
  readonly pause: string | null;
  readonly aborted: boolean;
  readonly decision: Decision | null;
  /** When the time budget began, moved forward by each wait for a person. */
  readonly clockStart: number;
  /** Set once only the closing steps are left. */
  readonly ending: Ending | null;
}

/** What can happen to any kind of run. */
export type RunEvent =
  | { type: 'pause-asked'; why: string }
  | { type: 'resume-asked' }
  | { type: 'abort-asked' }
  | { type: 'steered'; text: string }
  | { type: 'decision-asked' }
  | { type: 'decided'; decision: Decision }
  | { type: 'decision-used' }
  | { type: 'batch-heard'; siblingsSpend: Usage; limitedUntil: Roster['limitedUntil']; claim?: Claim }
  | { type: 'batch-gone' }
  | { type: 'share-claimed'; call: CallKind }
  | { type: 'share-taken'; share: Share }
  | { type: 'share-released'; share: Share | null }
  | { type: 'held-back'; amounts: Amounts }
  | { type: 'call-refused'; reason: string }
  | { type: 'step-named' }
  | { type: 'job-taken-up' }
  | { type: 'phase-begun'; phase: string }
  | { type: 'status-changed'; status: OpenStatus; reason: string | null }
  | { type: 'person-awaited'; ms: number }
  | { type: 'call-begun' }
  /** `guidanceUsed` has the lines that an agent who could act on them has now had. */
  | { type: 'call-ended'; agent: string; writes: boolean; outcome: CallOutcome<unknown>; guidanceUsed: string[] }
  | { type: 'call-cut-short' }
  | { type: 'agent-benched'; agent: string; until: number }
  | { type: 'agent-dropped'; agent: string; why: string }
  | { type: 'noted'; text: string }
  | { type: 'ending'; ending: Ending }
  | { type: 'closed' };

export const PAUSED_BY_PERSON = 'paused by a person';
const MOST_NOTES = 20;

export function firstState<V extends BaseView, W>(view: V, request: RunRequest, now: number): RunState<V, W> {
  return {
    view,
    work: null,
    steps: 0,
    begun: [],
    roster: { dropped: {}, limitedUntil: request.batch?.limitedUntil ?? {} },
    spendElsewhere: request.batch?.siblingsSpend ?? null,
    peaks: [],
    uncountedCalls: 0,
    refusal: null,
    unpriced: null,
    held: [],
    heldBack: NOTHING,
    claim: null,
    claims: 0,
    isOrphan: false,
    guidance: request.guidance ?? [],
    pause: null,
    aborted: false,
    decision: null,
    clockStart: now,
    ending: null,
  };
}

export function workOf<W>({ work }: RunState<BaseView, W>): Readonly<W> {
  if (!work) throw new Error('The run has no work before its first step has ended.');
  return work;
}

export function withView<V extends BaseView, W>(
  state: RunState<V, W>,
  changes: Partial<V> | Partial<BaseView>,
): RunState<V, W> {
  return { ...state, view: { ...state.view, ...changes } };
}

/** Adds the notes that are new. A false one stands for a note that does not apply. */
export function withNotes<V extends BaseView, W>(state: RunState<V, W>, ...notes: (string | false)[]): RunState<V, W> {
  const all = new Set([...state.view.notes, ...notes.filter((note) => note !== false)]);
  return withView(state, { notes: [...all].slice(-MOST_NOTES) });
}

export function withSpend<V extends BaseView, W>(state: RunState<V, W>, spent: Partial<Spend>): RunState<V, W> {
  return withView(state, addSpend(state.view, spent));
}

export function withLimits<V extends BaseView, W>(state: RunState<V, W>, limits: Roster['limitedUntil']) {
  const known = state.roster.limitedUntil;
  const later = Object.entries(limits).map(([agent, until]) => [agent, Math.max(known[agent] ?? 0, until)]);
  return { ...state, roster: { ...state.roster, limitedUntil: { ...known, ...Object.fromEntries(later) } } };
}

export function withoutDecision<V extends BaseView, W>(state: RunState<V, W>): RunState<V, W> {
  return withView({ ...state, decision: null }, { awaitsDecision: false });
}

function afterCall<V extends BaseView, W>(
  state: RunState<V, W>,
  { agent, writes, outcome, guidanceUsed }: Extract<RunEvent, { type: 'call-ended' }>,
  { settings }: RunRequest,
): RunState<V, W> {
  const hasNoCost = outcome.usage.costUsd === null;
  const isFree = outcome.kind === 'unusable' || outcome.kind === 'rate-limit';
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
    withSpend(counted, { ...outcome.usage, costIsPartial: hasNoCost && !isFree }),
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
      return { ...state, aborted: true };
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
    case 'person-awaited':
      return { ...state, clockStart: state.clockStart + event.ms };
    case 'call-begun':
      return withSpend(state, { agentCalls: 1 });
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
