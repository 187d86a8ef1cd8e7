import { type Delivery, firstDelivery } from '../delivery/delivery.js';
import { type GateReport, type Gates, isGreen } from '../evidence/gate.js';
import { failedProbesOf, type Review } from '../evidence/review.js';
import { unsettledDoubts } from '../evidence/verdict.js';
import { type Candidate, isSameTree, type JudgedTree, keptBack, type Snapshot } from '../loop/candidate.js';
import { type Subtask, WHOLE_ISSUE } from '../loop/plan.js';
import type { IssueRequest } from '../loop/request.js';
import type { Background } from '../prompts/issue-briefs.js';
import { clip } from '../text/text.js';

/** What a run knows of its work on an issue. */
export interface Work extends Omit<Background, 'withheld'> {
  issueHash: string;
  needsPlan: boolean;
  /** The last round begun. */
  round: number;
  /** The last round that may write. */
  lastRound: number;
  todo: Subtask[];
  /** What the next round starts from. */
  head: Candidate;
  best: Candidate | null;
  /** An unjudged head that was set aside when the best was pushed as a draft. */
  shelved: Candidate | null;
  /** The last round that made progress. */
  progressedIn: number;
  /** The head was reviewed before this run took it up, so the next round goes straight to the findings. */
  reviewStands: boolean;
  /** The last agent that could write changed nothing. */
  wasLeftAsIs?: boolean;
  /** The keys of the doubts that a fixing agent has been shown. */
  challenged: string[];
  /** The latest green trees, which are not gated twice. */
  green: (JudgedTree & { report: GateReport })[];
  /** The head has passed its review, and is being delivered. */
  accepted: boolean;
  /** The forge's branch to merge into; null in local mode. */
  target: string | null;
  delivery: Delivery;
  /** What the writing agents said they did, for the change's description. */
  account: string[];
}

/** What a run needs to know of its issue. The text itself stays out of history. */
export interface IssueOutline {
  title: string;
  criteria: number;
  needsPlan: boolean;
  /** Of all that a review answers. */
  hash: string;
}

/** Where the work starts, once the workspace is there. */
export interface Outset extends Snapshot {
  branch: string;
  base: string;
  gates: Gates;
  target: string | null;
  /** A commit that a person has put on the issue's branch. */
  pinned: string | null;
  notes: string[];
}

const DIGEST_ENTRIES = 8;

export function firstWork(request: IssueRequest, issue: IssueOutline, outset: Outset): Work {
  const { base, commit, tree, target, pinned } = outset;
  const carry = request.resume?.carry ?? null;
  const hasWork = request.resume !== null && commit !== base;
  const delivery = (hasWork && carry?.delivery) || firstDelivery(request.key, request.pushedBefore);
  // Fixers have failed to mend a known failure that the last review would not excuse, so a new one is asked.
  const isStuck = carry && unsettledDoubts(carry.best).some(({ kind }) => kind === 'known-failure');
  const standing = carry?.best.tree === tree && carry.issueHash === issue.hash && !isStuck ? carry.best.review : null;
  const review: Review | null = standing && request.resume?.isApproved ? { ...standing, isApproved: true } : standing;
  const unjudged = carry?.best.commit === commit && carry.issueHash === issue.hash ? carry.unjudged : null;
  const { author = null, withheld = [] } = (hasWork && carry?.best) || {};
  const round = carry?.round ?? (hasWork ? 1 : 0);
  return {
    base,
    gates: request.settings.gates ? outset.gates : { ...carry?.gates, ...outset.gates },
    guidance: carry?.guidance ?? [],
    failedProbes: hasWork ? failedProbesOf(carry?.best.review) : [],
    plannedUi: (hasWork && carry?.plannedUi) || false,
    digest: carry?.digest ?? [],
    notices: [],
    issueHash: issue.hash,
    needsPlan: issue.needsPlan && !hasWork,
    round,
    lastRound: round + request.settings.maxRounds,
    todo: hasWork ? (carry?.todo ?? []) : [WHOLE_ISSUE],
    head: unjudged ? { ...unjudged, gate: null } : { commit, tree, author, withheld, gate: null, review },
    best: (unjudged && carry?.best) || null,
    shelved: null,
    progressedIn: round,
    reviewStands: review !== null && !unjudged,
    challenged: carry?.challenged ?? [],
    green: [],
    accepted: false,
    account: carry?.account ?? [],
    target,
    delivery: { ...delivery, pinned: pinned ?? delivery.pinned, redCi: 0, proposed: undefined, queuedAt: undefined },
  };
}

/** Adds a line to the digest that later agents are given. */
export function withLesson(work: Work, lesson: string): Work {
  return { ...work, digest: [...work.digest, clip(`Round ${work.round}, ${lesson}`, 600)].slice(-DIGEST_ENTRIES) };
}

export function backgroundOf(work: Work): Background {
  const { base, gates, plannedUi, digest, notices, guidance, failedProbes } = work;
  return { base, gates, plannedUi, digest, notices, guidance, failedProbes, withheld: keptBack(work.head) };
}

/** A fix that was paid for and may be good, but that no review has judged. */
export function unjudgedIn({ head, best }: Work): Candidate | null {
  return best && !isSameTree(head, best) && !head.review && (!head.gate || isGreen(head.gate)) ? head : null;
}
