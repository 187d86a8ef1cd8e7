import { type Delivery, firstDelivery } from '../delivery/delivery.js';
import { type GateReport, type Gates, isGreen } from '../evidence/gate.js';
import type { Candidate, Snapshot } from '../loop/candidate.js';
import { type Subtask, WHOLE_ISSUE } from '../loop/plan.js';
import type { IssueRequest } from '../loop/request.js';
import type { Background } from '../prompts/issue-briefs.js';
import { clip } from '../text/text.js';

/** What a run knows of its work on an issue. */
export interface Work extends Background {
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
  /** Weakenings that a fixing agent has been shown. */
  challenged: string[];
  baseGates: Gates;
  /** Gates that have been run on the base. */
  triedOnBase: string[];
  /** The latest green trees, which are not gated twice. */
  green: { tree: string; report: GateReport }[];
  /** The red tree that has had its second try. */
  regated: string | null;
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
  /** A commit that someone else pushed to the issue's branch. */
  pinned: string | null;
  notes: string[];
}

const DIGEST_ENTRIES = 8;

export function firstWork(request: IssueRequest, issue: IssueOutline, outset: Outset): Work {
  const { base, commit, tree, target, pinned } = outset;
  const carry = request.resume?.carry ?? null;
  const hasWork = request.resume !== null && commit !== base;
  const delivery = (hasWork && carry?.delivery) || firstDelivery(request.key, request.pushedBefore);
  const review = carry?.best.tree === tree && carry.issueHash === issue.hash ? carry.best.review : null;
  const unjudged = carry?.best.commit === commit && carry.issueHash === issue.hash ? carry.unjudged : null;
  const round = carry?.round ?? (hasWork ? 1 : 0);
  return {
    base,
    gates: request.settings.gates ? outset.gates : { ...carry?.gates, ...outset.gates },
    baseGates: outset.gates,
    redOnBase: [],
    plannedUi: (hasWork && carry?.plannedUi) || false,
    digest: carry?.digest ?? [],
    notices: [],
    issueHash: issue.hash,
    needsPlan: issue.needsPlan && !hasWork,
    round,
    lastRound: round + request.settings.maxRounds,
    todo: hasWork ? (carry?.todo ?? []) : [WHOLE_ISSUE],
    head: unjudged
      ? { ...unjudged, gate: null }
      : { commit, tree, author: (hasWork && carry?.best.author) || null, gate: null, review },
    best: (unjudged && carry?.best) || null,
    shelved: null,
    progressedIn: round,
    reviewStands: review !== null && !unjudged,
    challenged: carry?.challenged ?? [],
    triedOnBase: [],
    green: [],
    regated: null,
    accepted: false,
    account: carry?.account ?? [],
    target,
    delivery: { ...delivery, pinned: pinned ?? delivery.pinned, redCi: 0 },
  };
}

/** Adds a line to the digest that later agents are given. */
export function withLesson(work: Work, lesson: string): Work {
  return { ...work, digest: [...work.digest, clip(`Round ${work.round}, ${lesson}`, 600)].slice(-DIGEST_ENTRIES) };
}

export function backgroundOf({ base, gates, redOnBase, plannedUi, digest, notices }: Work): Background {
  return { base, gates, redOnBase, plannedUi, digest, notices };
}

/** A fix that was paid for and may be good, but that no review has judged. */
export function unjudgedIn({ head, best }: Work): Candidate | null {
  return best && head.tree !== best.tree && !head.review && (!head.gate || isGreen(head.gate)) ? head : null;
}
