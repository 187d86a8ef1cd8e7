// The work that a run begins with: none, or what it takes over from the last.
import { conflictObjection, firstDelivery } from '../delivery/delivery.js';
import { BLANK_REPORT, type Gates, isGreen, isUiUnchecked } from '../evidence/gate.js';
import { failedProbesOf, type Review } from '../evidence/review.js';
import { unsettledDoubts } from '../evidence/verdict.js';
import type { Candidate, Snapshot } from '../loop/candidate.js';
import { WHOLE_ISSUE } from '../loop/plan.js';
import type { Carry, IssueRequest } from '../loop/request.js';
import type { Stack } from '../loop/stack.js';
import { UNANSWERED_NOTICE } from '../prompts/notices.js';
import { type IssueOutline, isBlank, type Work } from './work.js';

/** Where the work starts, once the workspace is there. */
export interface Outset extends Snapshot {
  branch: string;
  base: string;
  gates: Gates;
  target: string | null;
  /** A commit that a person has put on the issue's branch. */
  pinned: string | null;
  stack?: Stack;
  /** Files in which its prerequisites conflict, with each other or with its own work. */
  conflicts?: string[];
  /** The work has been moved off its prerequisites' earlier work. */
  isRestacked?: boolean;
  notes: string[];
}

/** The last run's review, where that judged the same tree against the same words. */
function reviewThatHolds({ resume, revision }: IssueRequest, issue: IssueOutline, tree: string): Review | null {
  const carry = resume?.carry;
  if (!carry?.best.review || carry.best.tree !== tree || carry.issueHash !== issue.hash || revision) return null;
  // Fixers have failed to mend a known failure that the last review would not excuse, so a new one is asked.
  if (unsettledDoubts(carry.best).some(({ kind }) => kind === 'known-failure')) return null;
  return resume?.isApproved ? { ...carry.best.review, isApproved: true } : carry.best.review;
}

function candidatesOf(request: IssueRequest, issue: IssueOutline, outset: Outset, carry: Carry | null) {
  const { commit, tree, base } = outset;
  const isSame = carry?.best.commit === commit && carry.issueHash === issue.hash;
  if (isSame && carry.unjudged)
    return { head: { ...carry.unjudged, gate: null }, best: request.revision ? null : carry.best };
  const { author = null, withheld = [], flows } = carry?.best ?? {};
  // A change that is only to be landed is gated again if the target has moved.
  const known = request.landsOn && isSame && carry.base === base && withheld.length === 0 && carry.best.gate;
  const gate = known && isGreen(known) && !isUiUnchecked(known) ? known : null;
  const head: Candidate = {
    commit,
    tree,
    author,
    withheld,
    flows,
    gate,
    review: reviewThatHolds(request, issue, tree),
  };
  return { head, best: null };
}

/** Conflicts go to the first call: with its own task where it has one, and otherwise as a red gate. */
function withConflicts(work: Work, conflicts: string[]): Work {
  const objections = [conflictObjection(conflicts, "its prerequisites' work")];
  const told = { ...work, delivery: { ...work.delivery, conflicts } };
  return work.todo.length > 0 || work.revision
    ? { ...told, notices: [...work.notices, ...objections] }
    : { ...told, head: { ...work.head, gate: { ...BLANK_REPORT, objections } } };
}

export function firstWork(request: IssueRequest, issue: IssueOutline, outset: Outset): Work {
  const { base, target, pinned, stack, conflicts = [] } = outset;
  const last = request.resume?.carry ?? null;
  const hasWork = request.resume !== null && !isBlank(outset, outset.commit);
  const carry = hasWork ? last : null;
  const delivery = carry?.delivery ?? firstDelivery(request.key, request.pushedBefore);
  const { head, best } = candidatesOf(request, issue, outset, carry);
  const round = last?.round ?? (hasWork ? 1 : 0);
  const revision = request.revision ?? last?.revision;
  // A run may end, as over a question, between its plan and its first edit.
  const plan = last?.issueHash === issue.hash && last.todo.some(({ title }) => title) ? last : null;
  // With no forge to squash it, a person's commit would bring that earlier work into the target's history.
  const keptPin = outset.isRestacked && target === null ? null : (pinned ?? delivery.pinned);
  const work: Work = {
    ...{ base, target, stack, head, best, round, revision },
    gates: request.settings.gates ? outset.gates : { ...last?.gates, ...outset.gates },
    failedProbes: failedProbesOf(carry?.best.review),
    plannedUi: (carry ?? plan)?.plannedUi ?? false,
    digest: last?.digest ?? [],
    notices: last?.question && !revision && last.issueHash === issue.hash ? [UNANSWERED_NOTICE] : [],
    issueHash: issue.hash,
    needsPlan: issue.needsPlan && !hasWork && !plan && !revision,
    lastRound: round + request.settings.maxRounds,
    todo: hasWork ? (carry?.todo ?? []) : (plan?.todo ?? [WHOLE_ISSUE]),
    shelved: null,
    isPersons: pinned !== null,
    progressedIn: round,
    reviewStands: head.review !== null,
    challenged: last?.challenged ?? [],
    green: [],
    accepted: false,
    account: last?.account ?? [],
    decisions: last?.decisions,
    subject: carry?.subject,
    delivery: {
      ...delivery,
      pinned: keptPin,
      redCi: 0,
      complaints: undefined,
      proposed: undefined,
      queuedAt: undefined,
    },
  };
  return conflicts.length > 0 ? withConflicts(work, conflicts) : work;
}
