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
 * The top of a stack of commits that stands on `tip`'s tree, made to stand on `tip`'s history too. A squash leaves the
 * tree that the stack stood on under another commit, and the forge would show and merge all that has landed since again.
 */
export async function replayOnto(
  git: Git,
  { top, height }: { top: string; height: number },
  tip: string,
  as: { by: Identity; at: number; isSigned?: boolean },
): Promise<string> {
  const topFirst = (await git.run(['rev-list', '--first-parent', `--max-count=${height + 1}`, top])).split('\n');
  const [ground = top, ...commits] = topFirst.toReversed();
  if (await git.isAncestor(ground, tip)) return top;
  let parent = tip;
  for (const commit of commits) {
    const [, message = ''] = (await git.run(['cat-file', 'commit', commit])).split(/\n\n(.*)/s);
    parent = await commitTree(git, { ...as, tree: await git.treeOf(commit), parents: [parent], message });
  }
  return parent;
}
