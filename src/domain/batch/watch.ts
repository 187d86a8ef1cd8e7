// What a watch makes of each survey of its tracker.
import { describeStatus, type Ending, type RunResult } from '../run/result.js';
import { oneLine } from '../text/text.js';
import { type BatchRequest, type Board, type Item, type Rest, readinessOf, type Watching } from './board.js';

/** Why an issue that a watch had taken up is no longer offered. */
export interface Departure {
  id: string;
  kind: 'closed' | 'unlabelled';
}

export type Survey = { date: string } & (
  | { kind: 'found'; items: Item[]; whySkipped: string[]; digest: string; departures: Departure[] }
  | { kind: 'unchanged'; departures: Departure[] }
  /** `afterMs` is how long the tracker has asked to be left alone. */
  | { kind: 'failed'; failure: string; afterMs: number }
);

/** How many resting issues one survey polls. Each costs about ten requests. */
const POLLED_AT_ONCE = 2;

const FIRST_WATCHING: Watching = {
  ...{ listed: [], digest: null, surveys: 0, whySkipped: [], failure: null, shown: {}, guidance: [] },
  day: { date: null, spentBefore: { tokens: null, costUsd: null } },
};

export const watchingOf = ({ watching }: Board): Watching => watching ?? FIRST_WATCHING;

/** The board for the issues that are `listed` now. Others are forgotten, since their standings are the record. */
export function withListed(board: Board, listed: Item[]): Board {
  const polled = listed
    .flatMap(({ id }) => (board.ended[id]?.rest?.isPolled ? { id, surveys: board.ended[id].rest.surveys } : []))
    .sort((a, b) => a.surveys - b.surveys)
    .slice(0, POLLED_AT_ONCE);
  const active = new Set(board.active.map(({ item }) => item.id));
  const ended: Board['ended'] = {};
  const pending: Item[] = [];
  for (const item of listed.filter(({ id }) => !active.has(id))) {
    const known = board.ended[item.id];
    const rests = known?.rest && known.rest.stamp === item.stamp && !polled.some(({ id }) => id === item.id);
    if (known?.rest) ended[item.id] = rests ? known : { ...known, rest: { ...known.rest, isDue: true } };
    if (!rests || known.rest?.isDue) pending.push(item);
  }
  return { ...board, pending, ended };
}

/** How an issue rests after this result. `publicReason` is given where it has no run. */
export function restAfter(
  board: Board,
  { stamp }: Item,
  result: RunResult,
  { merged, publicReason }: { merged: boolean; publicReason?: string },
): Rest {
  const isRefused = publicReason !== undefined && result.status !== 'completed';
  return {
    ...{ stamp, surveys: watchingOf(board).surveys, gist: oneLine(describeStatus(result), 100) },
    ...(isRefused && { refusal: { reason: oneLine(result.reason ?? '', 300), publicReason } }),
    isPolled: isRefused || (result.changeUrl !== null && !merged),
  };
}

export const LABEL_REMOVED: Ending = { status: 'aborted', reason: 'a person removed the label', isInterrupted: true };

/** The ending for a child whose issue is no longer offered. Null where it is left to end by itself. */
export function endingAfter({ id, kind }: Departure, { active }: Board): Ending | null {
  const run = active.find(({ item }) => item.id === id);
  if (!run?.isChild) return null;
  if (kind === 'unlabelled') return LABEL_REMOVED;
  // Its own merge may have closed the issue. A run that delivers looks for itself, and can tell.
  return run.aside === 'delivery' && !run.claim
    ? null
    : { status: 'aborted', reason: 'a person closed the issue', declined: true };
}

export interface Wait {
  item: Item;
  why: string;
  /** The same, without what is only for the owner. */
  publicWhy: string;
  /** It needs nothing but its turn. */
  isQueued: boolean;
}

/** Why each listed issue that has no run to speak for it is not under way. `isSpent` is of the day's budget. */
export function waitsIn(board: Board, request: BatchRequest, isSpent: boolean): Wait[] {
  const active = new Set(board.active.map(({ item }) => item.id));
  return watchingOf(board).listed.flatMap((item): Wait | [] => {
    const ended = board.ended[item.id];
    const refusal = ended?.rest?.refusal;
    if (refusal) return { item, why: refusal.reason, publicWhy: refusal.publicReason, isQueued: false };
    if (ended || active.has(item.id)) return [];
    const readiness = readinessOf(item, board, request);
    if (readiness.kind === 'blocked') {
      // What follows a colon is the tracker's or the file system's own error.
      return { item, why: readiness.reason, publicWhy: readiness.reason.replace(/: .*/s, ''), isQueued: false };
    }
    const undone = item.after.filter((id) => !board.ended[id]);
    const turn = isSpent ? "tomorrow's budget" : 'its turn';
    const why = `it waits for ${undone.length > 0 ? `issue ${undone.join(', ')}` : turn}`;
    return { item, why, publicWhy: why, isQueued: true };
  });
}
