import { upsertMemo } from '@temporalio/workflow';
import type { Delivery } from '../../domain/delivery/delivery.js';
import { type GateReport, type Gates, gateStateOf, isGreen } from '../../domain/evidence/gate.js';
import { scoreOf } from '../../domain/evidence/review.js';
import { withUiNote } from '../../domain/evidence/ui.js';
import { type Candidate, type Standing, standingOf, whatIsLeft } from '../../domain/loop/candidate.js';
import type { Subtask } from '../../domain/loop/plan.js';
import type { Carry, IssueRequest } from '../../domain/loop/request.js';
import type { IssueView } from '../../domain/loop/view.js';
import type { Background } from '../../domain/prompts/issue-briefs.js';
import { addSpend, NO_SPEND, type Spend } from '../../domain/run/spend.js';
import { clip } from '../../domain/text/text.js';
import type { Run } from '../run/run.js';

export type IssueRun = Run<IssueRequest, IssueView>;

/** The state of the issue loop. */
export interface Work extends Background {
  issueHash: string;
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
  /** Set by `-c`: the head's review still stands, so the first round goes straight to its findings. */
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

const DIGEST_ENTRIES = 8;

export function remember(work: Work, lesson: string): void {
  work.digest = [...work.digest, clip(`Round ${work.round}, ${lesson}`, 600)].slice(-DIGEST_ENTRIES);
}

export function backgroundOf({ base, gates, redOnBase, plannedUi, digest, notices }: Work): Background {
  return { base, gates, redOnBase, plannedUi, digest, notices };
}

export function unjudgedIn({ head, best }: Work): Candidate | null {
  return best && head.tree !== best.tree && !head.review && (!head.gate || isGreen(head.gate)) ? head : null;
}

export function totalSpend(run: IssueRun): Spend {
  return addSpend(run.request.resume?.carry?.spend ?? NO_SPEND, run.view);
}

/** Puts the work to keep in history, where `status`, `-c` and the sweep find it even after a Terminate. */
export function publish(run: IssueRun, work: Work): void {
  const best = work.best ?? work.head;
  const { base, round, gates, todo, plannedUi, digest, challenged, issueHash, delivery, account } = work;
  const score = best.review && scoreOf(best.review);
  const notes = withUiNote(run.view.notes, best.gate);
  run.update({
    base,
    notes,
    commit: best.commit,
    score,
    rounds: round,
    gates: gateStateOf(best.gate, run.request.settings.hardGate),
    left: whatIsLeft(best),
  });
  upsertMemo({
    carry: {
      base,
      best,
      unjudged: work.shelved ?? unjudgedIn(work),
      round,
      gates,
      todo,
      plannedUi,
      digest,
      challenged,
      issueHash,
      delivery,
      account,
      spend: totalSpend(run),
      merge: run.request.settings.mergeIsExplicit ? run.request.settings.merge : null,
    } satisfies Carry,
  });
}

/** Ranks the head, now that more is known about it, and keeps the best. */
export function rankHead(run: IssueRun, work: Work): Standing {
  const standing = standingOf(work.head, work.best);
  if (standing === 'progress') work.progressedIn = work.round;
  if (standing === 'progress' || standing === 'tie') work.best = work.head;
  publish(run, work);
  return standing;
}
