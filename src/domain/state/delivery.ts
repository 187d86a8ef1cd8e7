// What the steps of a delivery do to the work.
import type { Change } from '../delivery/change.js';
import { conflictObjection } from '../delivery/delivery.js';
import type { Car } from '../delivery/train.js';
import { BLANK_REPORT, isGreen, isUiUnchecked } from '../evidence/gate.js';
import type { Snapshot } from '../loop/candidate.js';
import type { Carry } from '../loop/request.js';
import { stackOn } from '../loop/stack.js';
import { afterGate, type Gated } from './rounds.js';
import { type Work, withLesson } from './work.js';

export interface Objected {
  type: 'objected';
  byCi: boolean;
  objections: string[];
  /** The ids of all the complaints. */
  ids: string[];
  /** The ids of those that maintainers have made. */
  requestIds: string[];
}

export interface TookIn extends Snapshot {
  type: 'took-in';
  /** What was merged into the head, in words. */
  what: string;
  /** The commit, where it was a person's and not the target's tip. */
  foreign: string | null;
  base: string;
  conflicts: string[];
  /** A prerequisite has landed with other work than the head was built on. */
  wasStale?: boolean;
  /** A person's commit stands on history that the target must not get. */
  dropsPinned?: boolean;
}

const PUSHES_KEPT = 10;
const CARS_KEPT = 3;

/** Puts the head back into the loop, with a fresh allowance of rounds without progress. */
function sentBack(work: Work, objections: string[]): Work {
  const gate = objections.length > 0 ? { ...(work.head.gate ?? BLANK_REPORT), objections } : work.head.gate;
  const head = { ...work.head, gate };
  return { ...work, head, best: head, accepted: false, progressedIn: work.round, reviewStands: false };
}

export function beforePush(work: Work, commit: string, isSignedOff: boolean | undefined): Work {
  const { delivery } = work;
  if (commit === delivery.pinned) return work;
  const pushed = [...delivery.pushed.filter((old) => old !== commit), commit].slice(-PUSHES_KEPT);
  return { ...work, delivery: { ...delivery, pushed, isSignedOff } };
}

export function afterProposal(
  work: Work,
  { change, commit, at }: { change: Change; commit: string; at: number },
): Work {
  const proposed = work.delivery.proposed?.commit === commit ? work.delivery.proposed : { commit, at };
  const head = { ...work.head, commit };
  return { ...work, head, best: head, delivery: { ...work.delivery, change, proposed } };
}

export function afterObjection(work: Work, { byCi, objections, ids, requestIds }: Objected): Work {
  const { delivery, head } = work;
  const requests = { ...delivery.requests, ...Object.fromEntries(requestIds.map((id) => [id, head.tree])) };
  const redCi = delivery.redCi + Number(byCi);
  return sentBack({ ...work, delivery: { ...delivery, requests, redCi, complaints: ids } }, objections);
}

/** Work that a fixer has left as it was goes back to the forge with its review, and nobody is asked the same again. */
export function afterFixForForge(work: Work, treeBefore: string): Work {
  const { complaints = [], ...delivery } = work.delivery;
  const { tree, review } = work.head;
  if (tree !== treeBefore) return { ...work, delivery };
  const earlier = delivery.unmended?.tree === tree ? delivery.unmended.ids : [];
  const head = { ...work.head, gate: null };
  const unmended = { tree, ids: [...new Set([...earlier, ...complaints])] };
  return { ...work, head, reviewStands: review !== null, delivery: { ...delivery, unmended } };
}

/** A review is kept by a clean merge of the target, or of a person's commit that changes no file, until the gate is red. */
export function afterTakingIn(
  before: Work,
  { what, foreign, commit, tree, base, conflicts, wasStale, dropsPinned }: TookIn,
): Work {
  const isClean = (!foreign || tree === before.head.tree) && conflicts.length === 0 && !wasStale;
  const { author, review, withheld, flows } = before.head;
  const work: Work = {
    ...withLesson(before, `${what} was merged in`),
    base,
    stack: foreign && before.stack ? stackOn(before.stack, before.base, base) : undefined,
    head: { commit, tree, author, withheld, flows, gate: null, review: isClean ? review : null },
    best: null,
    whyAlreadyDone: undefined,
    green: [],
    delivery: { ...before.delivery, conflicts, pinned: dropsPinned ? null : (foreign ?? before.delivery.pinned) },
  };
  return isClean ? work : sentBack(work, conflicts.length > 0 ? [conflictObjection(conflicts, what)] : []);
}

/** A change that was accepted stays so on a newer target only if its gates are green there, and its review still covers them. */
export function afterRegating(before: Work, gated: Gated): Work {
  const work = afterGate(before, gated);
  if (isUiUnchecked(gated.report)) return sentBack(work, []);
  if (isGreen(gated.report) && work.head.review) return work;
  return sentBack({ ...work, head: { ...work.head, review: null } }, []);
}

/** If the branch goes back to the head, CI's time counts from then. */
export function afterStacking(work: Work, car: Car): Work {
  const others = (work.delivery.cars ?? []).filter(({ commit }) => commit !== car.commit);
  return { ...work, delivery: { ...work.delivery, cars: [...others, car].slice(-CARS_KEPT), proposed: undefined } };
}

/** The result names what has landed. */
export function afterRiding(work: Work, { commit, tree, base }: Car): Work {
  const head = { ...work.head, commit, tree };
  return beforePush({ ...work, base, head, best: head }, commit, work.delivery.isSignedOff);
}

/** What a merge with the target that was only a trial must put back. */
export type Untried = Pick<Work, 'base' | 'head'>;

/** A landing that has got no further than a red tree leaves the change as it found it, fit to be merged by hand. */
export function afterFailedLanding(work: Work, found: Carry): Work {
  const { gate } = work.best ?? work.head;
  if ((gate && isGreen(gate)) || work.isPersons) return work;
  const { base, best, stack, delivery, issueHash } = found;
  return { ...work, base, stack, delivery, issueHash, head: best, best, shelved: null };
}
