import type { Change, ChangeState, MergeReply, Proposed } from '../../../domain/delivery/change.js';
import type { Naming } from '../../../domain/delivery/commit-message.js';
import type { Issue } from '../../../domain/issue/issue.js';

export interface Proposal {
  issue: Issue;
  branch: string;
  target: string;
  /** In the local repository. */
  commit: string;
  /** Commits that this run or those before it pushed or took in. Any other tip of the branch is `foreign`. */
  replaces: string[];
  /** What an earlier version was proposed as, for a forge that has no branch to find it by. */
  change: Change | null;
  title: string;
  /** Markdown, at most `longestText` characters. */
  body: string;
  draft: boolean;
}

export interface Merge {
  commit: string;
  target: string;
  message: string;
}

export interface FoundChange extends Change {
  state: ChangeState['state'];
  head: string;
}

export const ACCEPTED: MergeReply = { kind: 'accepted' };
export const notYet = (reason: string): MergeReply => ({ kind: 'not-yet', reason });
export const refused = (reason: string): MergeReply => ({ kind: 'refused', reason });

/**
 * Where changes are checked and merged. Every verb is safe to repeat. It throws `UserError` for what a person
 * must mend, and `TryLater` for an outage or a rate limit.
 */
export interface Forge {
  readonly longestText: number;
  /** A change is always one commit, and each version replaces the last, a person's included. There is no branch. */
  readonly amends: boolean;
  /** Proves that changes can be pushed and merged, and gives the branch that they go to by default. */
  check(): Promise<{ defaultBranch: string }>;
  /** The tip of a branch there, with its objects brought into the local repository. Null if there is none. */
  fetch(branch: string): Promise<string | null>;
  /** The message of the commit that carries an issue's change. */
  commitMessage(issue: Issue, naming: Naming): string;
  /** Pushes, then opens the change or updates the one that is open, its draft state included. */
  propose(proposal: Proposal): Promise<Proposed>;
  /** The open change from a branch, or else the latest. Absent where changes have no branch. */
  find?(branch: string): Promise<FoundChange | null>;
  inspect(change: Change, commit: string): Promise<ChangeState>;
  /** Merges exactly `commit`. A change that is merged already is `accepted`. */
  merge(change: Change, merge: Merge): Promise<MergeReply>;
  /** After a merge. It leaves a branch whose tip is no longer `commit`. */
  deleteBranch(branch: string, commit: string): Promise<void>;
}
