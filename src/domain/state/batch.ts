import { type Active, type BatchRequest, type Board, type Item, type Rest, runningSpend } from '../batch/board.js';
import { type BatchView, firstBatchView } from '../batch/view.js';
import type { SpendReport } from '../run/request.js';
import { isOpen, type Status } from '../run/result.js';
import { type Allotment, withPeaks } from '../run/share.js';
import type { Spend } from '../run/spend.js';
import { type RunState, withLimits, withNotes, withSpend, withView, workOf } from './run.js';
import { applyToRun, type Rules, type RunEvent } from './run-events.js';

export type BatchState = RunState<BatchView, Board>;

export type BatchEvent =
  | { type: 'surveyed'; items: Item[]; whySkipped: string[] }
  | { type: 'issue-started'; active: Active }
  | { type: 'issue-spent'; run: string; report: SpendReport }
  | { type: 'share-allotted'; run: string; allotment: Allotment }
  /** `spend` is null where the issue's run has not said what it spent in all. */
  | {
      type: 'issue-ended';
      item: Item;
      status: Status;
      merged: boolean;
      toLand: string[];
      spend: Spend | null;
      rest?: Rest;
    }
  | { type: 'guidance-passed-on' }
  | { type: 'pause-passed-on'; paused: boolean };

/** Sets the board, and has the view show it. */
export function withBoard(state: BatchState, board: Board): BatchState {
  const statuses = Object.values(board.ended).map(({ status }) => status);
  const total = board.pending.length + board.active.length + statuses.length;
  return withView(
    { ...state, work: board, spendElsewhere: runningSpend(board, null) },
    {
      total,
      ended: statuses.length,
      completed: statuses.filter((status) => status === 'completed').length,
      active: board.active.map(({ run, item, isChild }) => ({ run, position: item.position, isChild })),
      phase: `${statuses.length} of ${total} ended, ${board.active.length} running`,
    },
  );
}

function afterIssue(state: BatchState, event: Extract<BatchEvent, { type: 'issue-ended' }>): BatchState {
  const { item, status, merged, toLand, rest } = event;
  const board = workOf(state);
  const spend = event.spend ?? board.active.find((active) => active.item.id === item.id)?.spend;
  return withBoard(withSpend(state, spend ?? {}), {
    ...board,
    pending: board.pending.filter(({ id }) => id !== item.id),
    active: board.active.filter((active) => active.item.id !== item.id),
    ended: { ...board.ended, [item.id]: { status: isOpen(status) ? 'failed' : status, merged, toLand, rest } },
  });
}

function withActive(state: BatchState, run: string, change: (active: Active) => Partial<Active>): BatchState {
  const board = workOf(state);
  const active = board.active.map((each) => (each.run === run ? { ...each, ...change(each) } : each));
  return withBoard(state, { ...board, active });
}

function afterReport(state: BatchState, run: string, report: SpendReport, { settings }: BatchRequest): BatchState {
  const before = workOf(state).active.find((active) => active.run === run);
  if (!before) return state;
  const { ownSpend, uncountedCalls, aside, limitedUntil } = report;
  // The default allows each issue its own uncounted calls, since a backlog may be of any length.
  const more = settings.budget.isDefault ? 0 : uncountedCalls - (before.uncountedCalls ?? 0);
  const told = { ...state, peaks: withPeaks(state.peaks, report.peaks), uncountedCalls: state.uncountedCalls + more };
  const claim = report.claim && report.claim.number === before.claim?.number ? before.claim : report.claim;
  return withActive(withLimits(told, limitedUntil), run, () => ({ spend: ownSpend, uncountedCalls, claim, aside }));
}

function applyToBatch(state: BatchState, event: RunEvent | BatchEvent, request: BatchRequest): BatchState {
  switch (event.type) {
    case 'surveyed':
      return withNotes(
        withBoard(state, { pending: event.items, active: [], ended: {}, childrenArePaused: false }),
        ...event.whySkipped,
      );
    case 'issue-started': {
      const board = workOf(state);
      const pending = board.pending.filter(({ id }) => id !== event.active.item.id);
      const { [event.active.item.id]: _, ...ended } = board.ended;
      return withBoard(state, { ...board, pending, ended, active: [...board.active, event.active] });
    }
    case 'issue-spent':
      return afterReport(state, event.run, event.report, request);
    case 'share-allotted': {
      const { run, allotment } = event;
      const refusal = allotment.kind === 'refused' ? allotment.reason : state.refusal;
      return withActive({ ...state, refusal }, run, ({ claim }) => ({ claim: claim && { ...claim, allotment } }));
    }
    case 'issue-ended':
      return afterIssue(state, event);
    case 'guidance-passed-on':
      return { ...state, guidance: state.guidance.slice(1) };
    case 'pause-passed-on': {
      // The runs that go on after a pause come before any new issue.
      const board = workOf(state);
      const active = board.active.map((each) => (each.aside === 'pause' ? { ...each, aside: undefined } : each));
      return withBoard(state, { ...board, ...(!event.paused && { active }), childrenArePaused: event.paused });
    }
    case 'ending': {
      const ids = [...new Set(Object.values(state.work?.ended ?? {}).flatMap(({ toLand = [] }) => toLand))];
      const next = ids.length > 0 ? `autoresearch merge ${ids.join(' ')}` : undefined;
      return applyToRun(state, { ...event, ending: { ...event.ending, next } }, request);
    }
    default:
      return applyToRun(state, event, request);
  }
}

export const BATCH_RULES: Rules<BatchRequest, BatchView, Board, BatchEvent> = {
  firstView: firstBatchView,
  apply: applyToBatch,
};
