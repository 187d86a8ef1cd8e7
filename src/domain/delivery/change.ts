import type { GateReport } from '../evidence/gate.js';
import type { Review } from '../evidence/review.js';
import type { Spend } from '../run/spend.js';

/** A pull request, change request or code review. */
export interface Change {
  id: string;
  url: string;
}

/** What a change's description tells a maintainer. */
export interface ChangeFacts {
  gate: GateReport | null;
  review: Review | null;
  rounds: number;
  agents: string[];
  /** Over this run and those that it continues. */
  spend: Spend;
  /** What the writing agents said they did, oldest first. */
  account: string[];
  decisions: string[];
  notes: string[];
  /** Why the work is not finished. It makes the change a draft. */
  unfinished: string | null;
}

export type Proposed =
  | { kind: 'open'; change: Change }
  /** The branch holds a commit that is not ours, so nothing was pushed. That commit has been fetched. */
  | { kind: 'foreign'; commit: string };

/** What CI or a maintainer holds against a change. `id` is stable: a check's name, or new for each request. */
export interface Complaint {
  id: string;
  text: string;
}

export interface OpenChange {
  state: 'open';
  /** The commit that the forge would merge. Just after a push it may still be the one before. */
  head: string;
  /**
   * For the commit that was asked about. `red` as soon as a check has failed that an edit may mend, and `stuck` where
   * only others have. `skipped` when all ended with no verdict.
   */
  checks: 'none' | 'skipped' | 'pending' | 'green' | 'red' | 'stuck';
  /** Each failed check that an edit may mend: its name, summary and annotations. */
  failures: Complaint[];
  /** What is wrong with each of the others. */
  obstacles: string[];
  /** A check is likely to come that has not appeared. */
  expectsChecks?: boolean;
  /** Writers' requests for changes, and their open threads. One with no text only repeats another. */
  requests: Complaint[];
  /** What writers have said in its conversation. Nobody can resolve that, so it stands only until the tree changes. */
  comments?: Complaint[];
  /** How a person has said that it is not to be merged. */
  holds?: string[];
  /** It conflicts with the target. Some CI does not start while it does. */
  conflicts?: boolean;
  /** Why it is not to be moved onto a newer target: that could dismiss its approval, or a merge queue will do it. */
  keepsHead?: 'approval' | 'queue';
  /** The target's rules want an approval that it does not have. */
  needsReview?: boolean;
  /** It is in a merge queue. */
  queued?: boolean;
}

export type ChangeState = OpenChange | { state: 'merged'; head: string } | { state: 'closed' };

export type MergeReply =
  /** Merged or queued; only `inspect` says that it has landed. */
  | { kind: 'accepted' }
  /** Worth another try soon: the head or target has just moved, or the forge is still working out mergeability. */
  | { kind: 'not-yet'; reason: string }
  /** The target's rules want the change to hold the target's tip. */
  | { kind: 'behind'; reason: string }
  | { kind: 'refused'; reason: string };
