// A run's refs and branches in the user's repository.
import { branchInUse, holderOf } from '../adapters/git/branches.js';
import type { Git } from '../adapters/git/git.js';
import { UserError } from '../domain/text/problems.js';

export const runRefs = (key: string) => `refs/autoresearch/${key}`;

export const unfinishedRefOf = (key: string) => `${runRefs(key)}/unfinished`;
export const savedCommitRef = (key: string, commit: string) => `${runRefs(key)}/saved/commit-${commit.slice(0, 8)}`;

/** A path may come to hold another repository. The one that a run has worked in has its refs. */
export async function hasWorkedIn(git: Git, key: string): Promise<boolean> {
  return Boolean(await git.ask(['for-each-ref', '--count=1', runRefs(key)]));
}

/** The refs that keep what a run has found on its branches, or in its checkout, and has not taken in. */
export async function savedRefs(git: Git, key: string): Promise<string[]> {
  return (await git.run(['for-each-ref', '--format=%(refname)', `${runRefs(key)}/saved`])).split('\n').filter(Boolean);
}

export async function requireNotCheckedOut(git: Git, branch: string): Promise<void> {
  const holder = await holderOf(git, branch);
  if (holder) throw new UserError(branchInUse(branch, holder));
}
