// A run's branches in the user's repository.

import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { messageOf, type Problem } from '../../domain/text/problems.js';
import type { Git } from './git.js';

/** Null where HEAD is detached. */
export function currentBranch(git: Git): Promise<string | null> {
  return git.ask(['symbolic-ref', '--quiet', '--short', 'HEAD']);
}

/** Where `branch` is checked out, if anywhere. */
export async function holderOf(repository: Git, branch: string): Promise<string | null> {
  const entries = (await repository.run(['worktree', 'list', '--porcelain'])).split('\n\n');
  const holder = entries.find((entry) => entry.split('\n').includes(`branch refs/heads/${branch}`));
  return /^worktree (.+)$/m.exec(holder ?? '')?.[1] ?? null;
}

export function branchInUse(branch: string, holder: string): Problem {
  return { cause: `The branch ${branch} is checked out in ${holder}.`, fix: 'Switch to another branch there first.' };
}

/**
 * Sets the `kept` refs, and the branch too unless a person has it checked out. Returns whether it was moved. A tip that
 * the run with the refs under `own` did not set, and that the move would drop, is saved there first.
 */
export async function moveBranch(
  repository: Git,
  { branch, own }: { branch: string; own: string },
  commit: string,
  kept: Record<string, string> = {},
): Promise<boolean> {
  const [ref, lastSet] = [`refs/heads/${branch}`, `${own}/set/${basename(branch)}`];
  const move = async () => {
    const listed = await repository.run([
      'for-each-ref',
      '--format=%(refname) %(objectname) %(worktreepath)',
      ref,
      lastSet,
    ]);
    const fieldsOf = (name: string) =>
      listed
        .split('\n')
        .find((line) => line.startsWith(`${name} `))
        ?.split(' ') ?? [];
    const [[, tip = '', holder], [, expected]] = [fieldsOf(ref), fieldsOf(lastSet)];
    const wouldDrop =
      !holder && tip && tip !== expected && tip !== commit && !(await repository.isAncestor(tip, commit));
    const refs = { ...kept, ...(wouldDrop && { [`${own}/saved/${basename(branch)}-${tip.slice(0, 8)}`]: tip }) };
    const moves = holder ? [] : [`${lastSet} ${commit}`, `${ref} ${commit} ${tip || '0'.repeat(commit.length)}`];
    const updates = [...Object.entries(refs).map((entry) => entry.join(' ')), ...moves];
    await repository.run(['update-ref', '--stdin'], { input: updates.map((update) => `update ${update}\n`).join('') });
    return !holder;
  };
  // A person may have moved it between the look and the move.
  return move().catch((error: unknown) => {
    // Only this run writes its branch, so git's lock on it is one that a killed command of ours has left.
    const lock = /Unable to create '(.+\.lock)': File exists/.exec(messageOf(error))?.[1];
    if (lock?.endsWith(`/${basename(branch)}.lock`)) rmSync(lock, { force: true });
    return move();
  });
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
