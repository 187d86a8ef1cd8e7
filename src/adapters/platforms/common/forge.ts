import type { Change, ChangeState, MergeReply, Proposed } from '../../../domain/delivery/change.js';
import type { Naming } from '../../../domain/delivery/commit-message.js';
import type { Topic } from '../../../domain/delivery/template.js';
import type { Issue } from '../../../domain/issue/issue.js';
import { type Problem, UserError } from '../../../domain/text/problems.js';
import type { Reply } from './tracker.js';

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
  /** The run's own report, in Markdown. */
  body: string;
  /** The repository's template for a description, and what to put under its headings. */
  template?: string | null;
  answers?: Partial<Record<Topic, string>>;
  draft: boolean;
}

export interface Merge {
  commit: string;
  target: string;
  message: string;
}

export interface InspectOptions {
  /** The commit of the target that the change is built on. */
  base?: string;
  /** Globs of checks that do not count. */
  ignored?: string[];
  /** The forge has accepted its merge. */
  isLanding?: boolean;
}

/** What a target branch asks that no agent can give. */
export interface Demands {
  needsSignature: boolean;
  /** False where the token is known to lack that right. */
  mayMerge: boolean;
}

export function requireUnarchived(name: string, isArchived: boolean | null | undefined): void {
  if (isArchived) throw new UserError({ cause: `${name} is archived.`, fix: 'Unarchive it first.' });
}

export const unsigned = (target: string): Problem => ({
  cause: `${target} takes only signed commits, and git does not sign yours.`,
  fix: 'Set commit.gpgSign, with a key that the forge knows, or pass --merge never.',
});

export interface FoundChange extends Change {
  state: ChangeState['state'];
  head: string;
}

export const ACCEPTED: MergeReply = { kind: 'accepted' };
export const notYet = (reason: string): MergeReply => ({ kind: 'not-yet', reason });
export const behind = (target: string): MergeReply => ({ kind: 'behind', reason: `${target} has moved` });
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
  demandsOf?(target: string): Promise<Demands>;
  /** The tip of a branch there, with its objects brought into the local repository. Null if there is none. */
  fetch(branch: string): Promise<string | null>;
  /** The message of the commit that carries an issue's change. */
  commitMessage(issue: Issue, naming: Naming): string;
  /** Pushes, then opens the change or updates the one that is open. What a person has changed in it stays. */
  propose(proposal: Proposal): Promise<Proposed>;
  /**
   * Moves a branch to `commit` if it is at one of `replaces`, and gives whether it is there now. The change's text stays.
   * Absent where changes have no branch.
   */
  replace?(branch: string, commit: string, replaces: string[]): Promise<boolean>;
  /** The open change from a branch, or else the latest. Absent where changes have no branch. */
  find?(branch: string): Promise<FoundChange | null>;
  /** While the change is at another commit, only that is told. */
  inspect(change: Change, commit: string, options?: InspectOptions): Promise<ChangeState>;
  /** What writers have said on a change, but for approvals and resolved threads. A text starts with any `path:line: `. */
  repliesOn?(change: Change): Promise<Reply[]>;
  /** The replies that are in no thread. `inspect` gives the threads, as requests. */
  commentsOn?(change: Change): Promise<Reply[]>;
  /** Merges exactly `commit`. A change that is merged already is `accepted`. */
  merge(change: Change, merge: Merge): Promise<MergeReply>;
  /** Takes a change out of any merge queue, and gives whether it was in one. */
  withdraw?(change: Change): Promise<boolean>;
  /** After a merge. It leaves a branch whose tip is no longer `commit`. */
  deleteBranch(branch: string, commit: string): Promise<void>;
}
