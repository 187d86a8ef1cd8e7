// What the merge train asks of git.
import { commitTree, type Identity } from './commits.js';
import type { Git } from './git.js';

/** How far back a branch is searched where nothing says since when. */
const MOST_SEARCHED = 1000;

/** Whether a branch, which is now at `tip`, has had one of these trees. */
export async function hasHadTree(git: Git, { since, tip }: { since?: string; tip: string }, ...trees: string[]) {
  const range = [`--max-count=${MOST_SEARCHED}`, tip, ...(since ? [`^${since}`] : [])];
  const had = (await git.run(['rev-list', '--first-parent', '--format=%T', ...range])).split('\n');
  return trees.some((tree) => had.includes(tree));
}

/**
 * Puts the last `height` commits up to `top` onto `tip`, whose tree they already start from, and gives the new top.
 * A squash gives that tree another commit. Without this, the forge would show and merge the landed work again.
 */
export async function replayOnto(
  git: Git,
  { top, height }: { top: string; height: number },
  tip: string,
  as: { by: Identity; at: number; isSigned?: boolean },
): Promise<string> {
  const topFirst = (await git.run(['rev-list', '--first-parent', `--max-count=${height + 1}`, top])).split('\n');
  const [base = top, ...commits] = topFirst.toReversed();
  if (await git.isAncestor(base, tip)) return top;
  let parent = tip;
  for (const commit of commits) {
    const [, message = ''] = (await git.run(['cat-file', 'commit', commit])).split(/\n\n(.*)/s);
    parent = await commitTree(git, { ...as, tree: await git.treeOf(commit), parents: [parent], message });
  }
  return parent;
}
