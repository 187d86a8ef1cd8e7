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

export interface OpenChange {
  state: 'open';
  /** The commit that the forge would merge. Just after a push it may still be the one before. */
  head: string;
  /** For the commit that was asked about. `red` as soon as any check has failed; `skipped` when all ended with no verdict. */
  checks: 'none' | 'skipped' | 'pending' | 'green' | 'red';
  /** Each failed check: its name, summary and annotations. */
  failures: string[];
  /** Changes that a maintainer has asked for and not withdrawn. An id is stable, and new for each request. */
  requests: { id: string; text: string }[];
  /** It is in a merge queue. */
  queued: boolean;
}

export type ChangeState = OpenChange | { state: 'merged'; head: string } | { state: 'closed' };

export type MergeReply =
  /** Merged or queued; only `inspect` says that it has landed. */
  | { kind: 'accepted' }
  /** Worth another look soon: the head or target has just moved, or the forge is still working out mergeability. */
  | { kind: 'not-yet'; reason: string }
  | { kind: 'refused'; reason: string };
