import type { Usage } from '../run/agent-reply.js';
import { type Amounts, exhausted, NOTHING, withoutPrice } from '../run/budget.js';
import type { Attempt, CallOutcome } from '../run/call.js';
import type { Aside, Claim, RunRequest } from '../run/request.js';
import type { Ending } from '../run/result.js';
import type { Roster } from '../run/rotation.js';
import type { Budget } from '../run/settings.js';
import type { Peak, Share } from '../run/share.js';
import { addSpend, type Spend } from '../run/spend.js';
import type { BaseView } from '../run/view.js';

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
  readonly aside?: Aside;
  /** Its batch has ended before it. */
  readonly isOrphan: boolean;
  readonly guidance: string[];
  /** Why it is to pause, or null if it is not. */
  readonly pause: string | null;
  readonly aborted: boolean;
  /** Why, where it is its batch that has aborted it. */
  readonly stoppedAs?: Ending;
  readonly decision: Decision | null;
  /** When the time budget began, moved forward by each wait that does not count against it. */
  readonly clockStart: number;
  /** Set once only the closing steps are left. */
  readonly ending: Ending | null;
}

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

export function spentInAll({ view, spendElsewhere }: RunState): Spend {
  return addSpend(view, spendElsewhere ?? {});
}

/** Marks an ending that the run's batch has caused, by stopping the run or by using up the budget. */
export function withBatchsPart(ending: Ending, state: RunState, { batch }: RunRequest, isSpent: boolean): Ending {
  if (ending.status === 'aborted') return state.stoppedAs ?? ending;
  // Under a watch, the budget that ends a run is the run's own.
  return ending.status === 'blocked' && isSpent && batch && !batch.isWatch
    ? { ...ending, isInterrupted: true }
    : ending;
}

/** Why no further agent call may be made, or null while the budget lasts. */
export function exhaustionOf(state: RunState, budget: Budget, elapsedMs: number): string | null {
  const { uncountedCalls, refusal, unpriced, heldBack } = state;
  const spent = spentInAll(state);
  const isRestHeldBack = exhausted(budget, addSpend(spent, heldBack), elapsedMs + heldBack.timeMs) !== null;
  return (
    exhausted(budget, spent, elapsedMs, uncountedCalls) ??
    (unpriced && withoutPrice(unpriced)) ??
    (isRestHeldBack ? 'the rest of the budget is kept for checking the gains' : refusal)
  );
}
