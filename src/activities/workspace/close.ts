import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { detachWorktree, removeWorktree, unlockBranch } from '../../adapters/git/worktree.js';
import { closeJobs } from '../../adapters/jobs/index.js';
import { exclusive } from '../../system/exclusive.js';
import { gitIn, type RunContext } from '../run/context.js';

/** Ends the run's processes, frees its branch, and points the branch at the work to keep. */
export async function settleRun(
  context: RunContext,
  keep: { branch: string | null; commit: string | null },
): Promise<void> {
  const { folder, repository } = context;
  await closeJobs(folder.jobs);
  await exclusive(folder.work, async () => {
    if (keep.branch) unlockBranch(folder.work, keep.branch);
    if (keep.branch && keep.commit) await repository.setRefs({ [`refs/heads/${keep.branch}`]: keep.commit });
    if (existsSync(folder.work)) await detachWorktree(gitIn(context, folder.work));
  });
}

/** Deletes what holds secrets. The agents' worktree is kept for a look, unless the run got what it was after. */
export async function releaseRun({ folder, request }: RunContext, done: boolean): Promise<void> {
  for (const path of request.settings.copy) rmSync(join(folder.work, path), { recursive: true, force: true });
  const unwanted = done ? [folder.gates, folder.work] : [folder.gates];
  await Promise.all(unwanted.map((dir) => exclusive(dir, () => removeWorktree(request.project.dir, dir))));
  rmSync(folder.open, { force: true });
}
