import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { detachWorktree, removeWorktree, unlockBranch } from '../../adapters/git/worktree.js';
import { closeJobs } from '../../adapters/jobs/index.js';
import { attemptAll } from '../../system/attempt-all.js';
import { exclusive } from '../../system/exclusive.js';
import { gitIn, type RunContext } from '../run/context.js';

/** Ends the run's processes, points its branch at the work to keep, and frees the branch. */
export function settleBranch(context: RunContext, branch: string | null, commit: string | null): Promise<void> {
  const { folder, repository } = context;
  const steps = [
    () => branch && unlockBranch(folder.work, branch),
    () => branch && commit && repository.setRefs({ [`refs/heads/${branch}`]: commit }),
    () => existsSync(folder.work) && detachWorktree(gitIn(context, folder.work)),
  ];
  return attemptAll([() => closeJobs(folder.jobs), () => exclusive(folder.work, () => attemptAll(steps))]);
}

/** The agents' worktree is kept for a look if `keepWork` is set, but without the `copy` files, which hold secrets. */
export function removeCheckouts({ folder, request }: RunContext, keepWork: boolean): Promise<void> {
  const copies = [folder.work, folder.gates].flatMap((dir) => request.settings.copy.map((path) => join(dir, path)));
  const checkouts = keepWork ? [folder.gates] : [folder.gates, folder.work];
  return attemptAll([
    ...copies.map((path) => () => rmSync(path, { recursive: true, force: true })),
    ...checkouts.map((dir) => () => exclusive(dir, () => removeWorktree(request.project.dir, dir))),
  ]);
}
