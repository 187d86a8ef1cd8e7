// A run's branches in the user's repository.
import { rmSync } from 'node:fs';
import { messageOf, type Problem } from '../../domain/text/problems.js';
import type { Git } from './git.js';

/** Where `branch` is checked out, if anywhere. */
export async function holderOf(repository: Git, branch: string): Promise<string | null> {
  const entries = (await repository.run(['worktree', 'list', '--porcelain'])).split('\n\n');
  const holder = entries.find((entry) => entry.split('\n').includes(`branch refs/heads/${branch}`));
  return /^worktree (.+)$/m.exec(holder ?? '')?.[1] ?? null;
}

export function branchInUse(branch: string, holder: string): Problem {
  return { cause: `The branch ${branch} is checked out in ${holder}.`, fix: 'Switch to another branch there first.' };
}

/** Sets the `kept` refs, and the branch too unless a person has it checked out. Returns whether it was moved. */
export async function moveBranch(
  repository: Git,
  branch: string,
  commit: string,
  kept: Record<string, string>,
): Promise<boolean> {
  const isFree = (await holderOf(repository, branch)) === null;
  const move = () => repository.setRefs({ ...kept, ...(isFree && { [`refs/heads/${branch}`]: commit }) });
  await move().catch(async (error: unknown) => {
    // Only this run writes its branch, so git's lock on it is one that a killed command of ours has left.
    const lock = /Unable to create '(.+\.lock)': File exists/.exec(messageOf(error))?.[1];
    if (!lock?.endsWith(`/${branch}.lock`)) throw error;
    rmSync(lock, { force: true });
    await move();
  });
  return isFree;
}

/** Whether a branch of exactly this name is here, or is known to be on a remote. */
export async function isBranchName(repository: Git, name: string): Promise<boolean> {
  const refs = await repository.run([
    'for-each-ref',
    '--format=%(refname)',
    `refs/heads/${name}`,
    `refs/remotes/*/${name}`,
  ]);
  return refs.split('\n').some((ref) => ref.endsWith(`/${name}`));
}
