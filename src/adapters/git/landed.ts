import { changedFiles } from './diffs.js';
import type { Git } from './git.js';

/** Whether `target` has the change from `base` to `commit` under other commits, as after a squash or a rebase. */
export async function holdsCopyOf(git: Git, target: string, base: string, commit: string): Promise<boolean> {
  const [own, since] = await Promise.all([changedFiles(git, base, commit), changedFiles(git, commit, target)]);
  const differing = new Set(since.map(({ path }) => path));
  if (!own.some(({ path }) => differing.has(path))) return true;
  const marks = await git.ask(['cherry', target, commit, base]);
  return Boolean(marks) && !/^\+/m.test(marks ?? '');
}

export async function holdsChange(git: Git, target: string, base: string, commit: string): Promise<boolean> {
  return (await git.isAncestor(commit, target)) || holdsCopyOf(git, target, base, commit);
}
