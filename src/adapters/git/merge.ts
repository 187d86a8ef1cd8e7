import { commitTree, type Identity } from './commits.js';
import type { Git } from './git.js';
import { resetWorktree } from './worktree.js';

export interface Merged {
  commit: string;
  /** These files are committed with their conflict markers. */
  conflicts: string[];
}

/** Merges `other` into `from`, in a worktree whose files may be thrown away. */
export async function mergeCommits(
  git: Git,
  merge: { from: string; other: string; by: Identity; at: number },
): Promise<Merged> {
  const { from, other, by, at } = merge;
  if (await git.isAncestor(other, from)) return { commit: from, conflicts: [] };
  if (await git.isAncestor(from, other)) return { commit: other, conflicts: [] };
  await resetWorktree(git, from, null);
  const config = [
    `user.name=${by.name}`,
    `user.email=${by.email}`,
    'rerere.enabled=false',
    'merge.verifySignatures=false',
  ];
  const args = [
    ...config.flatMap((item) => ['-c', item]),
    'merge',
    '--no-commit',
    '--no-ff',
    '--allow-unrelated-histories',
  ];
  const { ok, stderr } = await git.attempt([...args, other]);
  const conflicts = (await git.run(['diff', '--name-only', '-z', '--diff-filter=U'])).split('\0').filter(Boolean);
  if (!ok && conflicts.length === 0) throw new Error(`git merge failed in ${git.dir}: ${stderr}`);
  const tree = await git.runAll(['add', '--update'], ['write-tree']);
  const message = `chore: merge ${other.slice(0, 12)}`;
  return { commit: await commitTree(git, { tree, parents: [from, other], message, by, at }), conflicts };
}
