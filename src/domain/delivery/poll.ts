// What to make of one poll of a change, and when to poll again.
import type { Settings, Timeouts } from '../run/settings.js';
import type { ChangeState, Complaint, OpenChange } from './change.js';
import { type Delivery, versionsOf } from './delivery.js';

export type ChangeVerdict =
  | { kind: 'wait' }
  | { kind: 'timed-out' }
  | { kind: 'ended'; change: Exclude<ChangeState, OpenChange> }
  /** Someone else has pushed to the branch. */
  | { kind: 'moved' }
  | { kind: 'conflict' }
  | { kind: 'objected'; byCi: boolean; objections: string[]; ids: string[]; requestIds: string[] }
  /** `unmended`: a fixer has had these, and changed nothing. `stuck`: no edit can mend them. `held`: by a person. */
  | { kind: 'unmended' | 'stuck' | 'held'; reasons: string[] }
  /** The project has CI, and none has started. */
  | { kind: 'no-ci' }
  /** `awaitsMaintainer`: changes were asked for and made, and the request still stands. */
  | ({ kind: 'clear'; hasChecks: boolean; awaitsMaintainer: boolean } & Pick<OpenChange, 'keepsHead' | 'needsReview'>);

/** The version of the change that the run has pushed. */
export interface Pushed {
  commit: string;
  tree: string;
  /** Since it was pushed. */
  waitedMs: number;
  /** The owner has approved it. */
  isApproved: boolean;
}

/** A check that is likely to come is given this many grace periods. */
const GRACE_FOR_LIKELY = 15;
/** How long a project that has CI may take to start any. */
const LONGEST_START_MS = 15 * 60_000;

/** No fixer has had it, or the one that had it left the tree as it was. */
const isUnanswered = (id: string, tree: string, told: Delivery['requests']) => (told[id] ?? tree) === tree;

/** Counts among the requests each comment that has not led to another tree. A review's text may be there already. */
export function withOpenComments(change: ChangeState, tree: string, { requests }: Delivery): ChangeState {
  if (change.state !== 'open') return change;
  const isOpen = ({ id }: Complaint) =>
    isUnanswered(id, tree, requests) && !change.requests.some((each) => each.id === id);
  return { ...change, requests: [...change.requests, ...(change.comments ?? []).filter(isOpen)] };
}

function complaintsAbout(change: OpenChange, { tree }: Pushed, { requests, unmended }: Delivery): ChangeVerdict | null {
  const unanswered = change.requests.filter(({ id }) => isUnanswered(id, tree, requests));
  const all: Complaint[] = [
    ...change.failures.map(({ id, text }) => ({ id, text: `CI failed: ${text}` })),
    ...unanswered.flatMap(({ id, text }) => (text ? { id, text: `A maintainer asked for changes\n${text}` } : [])),
  ];
  if (all.length === 0) return null;
  const objections = all.map(({ text }) => text);
  if (unmended?.tree === tree && all.every(({ id }) => unmended.ids.includes(id)))
    return { kind: 'unmended', reasons: objections };
  const ids = [...change.failures, ...unanswered].map(({ id }) => id);
  return {
    kind: 'objected',
    byCi: change.checks === 'red',
    objections,
    ids,
    requestIds: unanswered.map(({ id }) => id),
  };
}

/** Whether CI has had its say, where nothing has failed. */
function ciOutcome(change: OpenChange, pushed: Pushed, delivery: Delivery, { ciMs, ciGraceMs }: Timeouts) {
  const after = (ms: number) => pushed.waitedMs >= ms;
  if (change.checks === 'pending') return 'wait';
  const isExcused = pushed.isApproved && delivery.missedChecks;
  if (change.checks === 'none' && (change.expectsChecks || delivery.hadChecks) && !isExcused)
    return after(Math.min(ciMs, Math.max(ciGraceMs, LONGEST_START_MS))) ? 'no-ci' : 'wait';
  if (change.expectsChecks && !isExcused) return after(Math.min(ciMs, ciGraceMs * GRACE_FOR_LIKELY)) ? 'done' : 'wait';
  // A quick check can pass before the slow ones have even appeared, so green too needs a little time.
  return after(change.checks === 'green' ? ciGraceMs / 4 : ciGraceMs) ? 'done' : 'wait';
}

export function judgeChange(
  change: ChangeState,
  pushed: Pushed,
  delivery: Delivery,
  { timeouts, merge }: Pick<Settings, 'timeouts' | 'merge'>,
): ChangeVerdict {
  if (change.state !== 'open') return { kind: 'ended', change };
  const waiting: ChangeVerdict = pushed.waitedMs >= timeouts.ciMs ? { kind: 'timed-out' } : { kind: 'wait' };
  if (change.head !== pushed.commit) return versionsOf(delivery).includes(change.head) ? waiting : { kind: 'moved' };
  if (change.conflicts && change.checks !== 'green') return { kind: 'conflict' };
  const complained = complaintsAbout(change, pushed, delivery);
  if (complained) return complained;
  if (change.holds?.length && merge !== 'never') return { kind: 'held', reasons: change.holds };
  if (change.checks === 'stuck') return { kind: 'stuck', reasons: change.obstacles };
  const outcome = ciOutcome(change, pushed, delivery, timeouts);
  if (outcome !== 'done') return outcome === 'wait' ? waiting : { kind: outcome };
  const [hasChecks, awaitsMaintainer] = [change.checks === 'green', change.requests.length > 0];
  return { kind: 'clear', hasChecks, awaitsMaintainer, keepsHead: change.keepsHead, needsReview: change.needsReview };
}

/** Polls come quickly at first, then less often. */
export function nextPollMs(waitedMs: number, { ciPollMs }: Timeouts): number {
  return Math.ceil(Math.min(ciPollMs, Math.max(1000, waitedMs / 3)));
}
