import type { Timeouts } from '../run/settings.js';
import { bullets } from '../text/text.js';
import type { Change, ChangeState, OpenChange } from './change.js';

/** What a run knows about its change on the forge. It outlives the run, for `-c`. */
export interface Delivery {
  /** The same for every version of the change. */
  series: string;
  change: Change | null;
  /** Commits of ours that may be the branch's tip, newest last. */
  pushed: string[];
  /** The newest commit that a person pushed. Every later version is built on it. */
  pinned: string | null;
  /** The tree that each maintainer's request was made of, by its id. */
  requests: Record<string, string>;
  /** With no forge: the commit that was last made to carry the change. */
  squashed?: string;
  /** Files that the last merge left in conflict. */
  conflicts: string[];
  /** Once it has had checks, having none means that they are late. */
  hadChecks: boolean;
  /** When this run first pushed its latest commit, and when the forge accepted the merge. The waits count from there. */
  proposed?: { commit: string; at: number };
  queuedAt?: number;
  /** How often CI has sent the work back. */
  redCi: number;
}

export function firstDelivery(series: string, pushed: string[]): Delivery {
  return { series, change: null, pushed, pinned: null, requests: {}, conflicts: [], hadChecks: false, redCi: 0 };
}

/** The commits that a run knows the change by: its own, and a person's that it has taken in. */
export function versionsOf({ pushed, pinned }: Delivery): string[] {
  return pinned ? [...pushed, pinned] : pushed;
}

const CONFLICT = 'A merge conflict';

export function conflictObjection(paths: string[], source: string): string {
  return `${CONFLICT} with ${source}\nIt has been merged in. Resolve these files, keeping the intent of both sides:\n${bullets(paths)}`;
}

export function isConflict(objection: string): boolean {
  return objection.startsWith(CONFLICT);
}

export type Look =
  | { kind: 'wait' }
  | { kind: 'timed-out' }
  | { kind: 'ended'; change: Exclude<ChangeState, OpenChange> }
  /** Someone else has pushed to the branch. */
  | { kind: 'moved' }
  | { kind: 'objected'; byCi: boolean; objections: string[]; requestIds: string[] }
  /** `awaitsMaintainer`: changes were asked for and made, and the request still stands. */
  | { kind: 'clear'; hasChecks: boolean; awaitsMaintainer: boolean };

/** What to make of a change, `waitedMs` after `ours` was pushed to it. */
export function judgeChange(
  change: ChangeState,
  ours: { commit: string; tree: string; waitedMs: number },
  delivery: Delivery,
  { ciMs, ciGraceMs }: Timeouts,
): Look {
  if (change.state !== 'open') return { kind: 'ended', change };
  const waiting: Look = ours.waitedMs >= ciMs ? { kind: 'timed-out' } : { kind: 'wait' };
  if (change.head !== ours.commit) {
    return delivery.pushed.includes(change.head) || change.head === delivery.pinned ? waiting : { kind: 'moved' };
  }
  const unanswered = change.requests.filter(({ id }) => (delivery.requests[id] ?? ours.tree) === ours.tree);
  const byCi = change.checks === 'red';
  if (byCi || unanswered.length > 0) {
    const failures = change.failures.length > 0 ? change.failures : ['no details were given'];
    const objections = [
      ...(byCi ? failures.map((failure) => `CI failed: ${failure}`) : []),
      ...unanswered.map(({ text }) => `A maintainer asked for changes\n${text}`),
    ];
    return { kind: 'objected', byCi, objections, requestIds: unanswered.map(({ id }) => id) };
  }
  // A quick check can pass before the slow ones have even appeared, so green too needs a little time.
  const settled =
    change.checks === 'green'
      ? ours.waitedMs >= ciGraceMs / 4
      : (change.checks === 'skipped' || (change.checks === 'none' && !delivery.hadChecks)) &&
        ours.waitedMs >= ciGraceMs;
  if (!settled) return waiting;
  return { kind: 'clear', hasChecks: change.checks === 'green', awaitsMaintainer: change.requests.length > 0 };
}

/** Looks come quickly at first, then less often. */
export function nextLookMs(waitedMs: number, { ciPollMs }: Timeouts): number {
  return Math.ceil(Math.min(ciPollMs, Math.max(1000, waitedMs / 3)));
}
