// A watch is a batch with a budget for each day, whose list of issues is made again and again.
import { type BatchRequest, type Board, holdsSlot, type Watching } from '../batch/board.js';
import { type IssueComment, NOT_WATCHED } from '../batch/comments.js';
import { type BatchView, firstBatchView } from '../batch/view.js';
import { type Survey, type Wait, waitsIn, watchingOf, withListed } from '../batch/watch.js';
import type { Usage } from '../run/agent-reply.js';
import { exhausted } from '../run/budget.js';
import { hasRoomFor } from '../run/guidance.js';
import { addSpend, NO_SPEND, spentBetween } from '../run/spend.js';
import { oneLine } from '../text/text.js';
import { BATCH_RULES, type BatchEvent, type BatchState, withBoard } from './batch.js';
import { spentInAll, withNotes, withView, workOf } from './run.js';
import type { Rules, RunEvent } from './run-events.js';

export type WatchEvent =
  { type: 'surveyed-again'; survey: Survey } | { type: 'comment-written'; comment: IssueComment };

const MOST_WAITS_SHOWN = 20;

/** What counts against a batch's budget. For a watch, that is what it has spent today. */
export function spentOfBudget(state: BatchState): Usage {
  const [all, before] = [spentInAll(state), state.work?.watching?.day.spentBefore];
  if (!before) return all;
  const { tokens, costUsd } = addSpend(NO_SPEND, spentBetween(before, all));
  return { tokens: all.tokens === null ? null : tokens, costUsd: all.costUsd === null ? null : costUsd };
}

/** Why nothing more is paid for today, if so. */
export function whyDayIsOver(state: BatchState, { settings }: BatchRequest): string | null {
  return exhausted(settings.budget, spentOfBudget(state), 0, state.uncountedCalls) ?? state.refusal;
}

export function waitsOf(state: BatchState, request: BatchRequest): Wait[] {
  return waitsIn(workOf(state), request, whyDayIsOver(state, request) !== null);
}

function withWatching(state: BatchState, changes: Partial<Watching>): BatchState {
  const board = workOf(state);
  return { ...state, work: { ...board, watching: { ...watchingOf(board), ...changes } } };
}

/** What calls have cost is learnt anew too, or one dear call would hold back every later day's. */
function onDay(state: BatchState, date: string): BatchState {
  if (watchingOf(workOf(state)).day.date === date) return state;
  const { tokens, costUsd } = spentInAll(state);
  const fresh = { ...state, refusal: null, uncountedCalls: 0, peaks: [] };
  return withWatching(fresh, { day: { date, spentBefore: { tokens, costUsd } } });
}

function afterSurvey(before: BatchState, survey: Survey): BatchState {
  const state = onDay(before, survey.date);
  if (survey.kind === 'failed') return withWatching(state, { failure: survey.failure });
  const known = watchingOf(workOf(state));
  const { items: listed, whySkipped, digest } = survey.kind === 'found' ? survey : { ...known, items: known.listed };
  const surveyed = withWatching(state, { listed, whySkipped, digest, failure: null, surveys: known.surveys + 1 });
  return withBoard(surveyed, withListed(workOf(surveyed), listed));
}

function withShown(state: BatchState, { id, markdown }: IssueComment): BatchState {
  const { [id]: _, ...others } = watchingOf(workOf(state)).shown;
  const isKept = markdown && !markdown.startsWith(NOT_WATCHED);
  return withWatching(state, { shown: isKept ? { ...others, [id]: markdown } : others });
}

function applyToWatch(state: BatchState, event: RunEvent | BatchEvent | WatchEvent, request: BatchRequest): BatchState {
  if (event.type === 'surveyed-again') return afterSurvey(state, event.survey);
  if (event.type === 'comment-written') return withShown(state, event.comment);
  const after = BATCH_RULES.apply(state, event, request);
  // From here on, the issue's comment is its run's.
  if (event.type === 'issue-started') return withShown(after, { id: event.active.item.id, markdown: '' });
  if (event.type !== 'guidance-passed-on') return after;
  const [{ guidance }, [text = '']] = [watchingOf(workOf(state)), state.guidance];
  return hasRoomFor(text, guidance) ? withWatching(after, { guidance: [...guidance, text] }) : after;
}

function phaseOf({ active, ended }: Board, waits: Wait[], isSpent: boolean): string {
  const working = active.filter((each) => holdsSlot(each) || !each.isChild).length;
  const counts: [number, string][] = [
    [working, isSpent ? 'under way' : 'running'],
    [active.length - working, 'waiting for CI or a person'],
    [waits.filter(({ isQueued }) => isQueued).length, 'queued'],
    [waits.filter(({ isQueued }) => !isQueued).length, 'unable to start'],
    [Object.values(ended).filter(({ merged, rest }) => !merged && !rest?.refusal).length, 'left to you'],
  ];
  const parts = counts.flatMap(([amount, what]) => (amount > 0 ? `${amount} ${what}` : []));
  return parts.join(', ') || 'no issue to work on';
}

/** Its notes are what holds now, and not all that ever did. */
function withSummary(state: BatchState, request: BatchRequest): BatchState {
  const { work: board, view } = state;
  if (!board || !view.watch) return state;
  const { whySkipped, failure, listed } = watchingOf(board);
  const dayIsOver = whyDayIsOver(state, request);
  const waits = waitsOf(state, request);
  const waiting = waits
    .toSorted((a, b) => Number(a.isQueued) - Number(b.isQueued))
    .slice(0, MOST_WAITS_SHOWN)
    .map(({ item, why }) => ({ issue: item.id, title: item.title, why: oneLine(why, 300) }));
  const resting = Object.entries(board.ended).flatMap(([id, { rest }]) => (rest?.refusal ? [] : id));
  const watch = { ...view.watch, today: spentOfBudget(state), resting, waiting };
  const phase = phaseOf(board, waits, dayIsOver !== null);
  return withNotes(
    withView(state, { watch, phase, total: listed.length, notes: whySkipped }),
    failure !== null && `The issues could not be listed, and that is tried again: ${failure}`,
    dayIsOver !== null && `For today, ${dayIsOver}. The budget starts anew at midnight.`,
  );
}

export const WATCH_RULES: Rules<BatchRequest, BatchView, Board, BatchEvent | WatchEvent> = {
  firstView: firstBatchView,
  apply(state, event, request) {
    const after = applyToWatch(state, event, request);
    return after.ending ? after : withSummary(after, request);
  },
};
