import type { Delivery } from '../delivery/delivery.js';
import { type GateReport, isGreen } from '../evidence/gate.js';
import { agentFlowsOf, type Candidate, isSameTree, type JudgedTree, keptBack } from '../loop/candidate.js';
import type { Subtask } from '../loop/plan.js';
import type { Stack } from '../loop/stack.js';
import type { Background } from '../prompts/issue-briefs.js';
import { clip } from '../text/text.js';

/** What a run knows of its work on an issue. */
export interface Work extends Omit<Background, 'wantsUi' | 'withheld' | 'conflicts' | 'flows'> {
  issueHash: string;
  needsPlan: boolean;
  /** The last round begun. */
  round: number;
  /** The last round that may write. */
  lastRound: number;
  todo: Subtask[];
  /** The plan marks a subtask as UI. */
  plannedUi: boolean;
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
  /** What the last writing agent has asked the owner. It ends the run. */
  question?: string;
  stack?: Stack;
  /** The run began on a commit that a person has made since the last. */
  isPersons?: boolean;
}

/** What a run needs to know of its issue. The text itself stays out of history. */
export interface IssueOutline {
  title: string;
  criteria: number;
  hasFlows: boolean;
  needsPlan: boolean;
  /** Of all that a review answers. */
  hash: string;
}

const DIGEST_ENTRIES = 8;

/** Adds a line to the digest that later agents are given. */
export function withLesson(work: Work, lesson: string): Work {
  return { ...work, digest: [...work.digest, clip(`Round ${work.round}, ${lesson}`, 600)].slice(-DIGEST_ENTRIES) };
}

export function backgroundOf(work: Work): Background {
  const { base, gates, plannedUi, digest, notices, failedProbes, revision, whyAlreadyDone, subject, decisions } = work;
  const said = { revision, whyAlreadyDone, subject, decisions };
  const [withheld, conflicts] = [keptBack(work.head), work.stack?.conflicts];
  return {
    base,
    gates,
    wantsUi: plannedUi || work.head.gate?.ui !== undefined,
    flows: agentFlowsOf(work.head),
    digest,
    notices,
    failedProbes,
    ...said,
    withheld,
    conflicts,
  };
}

/** Whether a commit is only where the work began. */
export function isBlank({ base, stack }: Pick<Work, 'base' | 'stack'>, commit: string | null): boolean {
  return commit === base || commit === stack?.commit;
}

/** A fix that was paid for and may be good, but that no review has judged. */
export function unjudgedIn({ head, best }: Work): Candidate | null {
  return best && !isSameTree(head, best) && !head.review && (!head.gate || isGreen(head.gate)) ? head : null;
}
