import { join } from 'node:path';
import { moveBranch } from '../../adapters/git/branches.js';
import { closeJobs } from '../../adapters/jobs/index.js';
import { stateDirOf } from '../../runs/checkouts.js';
import { attemptAll } from '../../system/attempt-all.js';
import { exclusive } from '../../system/exclusive.js';
import { removeAll } from '../../system/remove.js';
import type { RunContext } from '../run/context.js';
import { keptRef } from './prepare.js';

/** Ends the run's processes, and points its branch at the work to keep. Returns a note, if any. */
export async function settleBranch(context: RunContext, branch: string | null, commit: string | null) {
  const { folder, repository } = context;
  let note: string | null = null;
  const settle = async () => {
    if (!branch || !commit || (await moveBranch(repository, branch, commit, {}))) return;
    await repository.setRefs({ [keptRef(context, 'end')]: commit });
    note = `${branch} was checked out, so it was not moved to ${commit}.`;
  };
  await attemptAll([() => closeJobs(folder.jobs), () => exclusive(folder.work, settle)]);
  return note;
}

/** The agents' checkout is kept for a look if `keepWork` is set, but without the `copy` files, which hold secrets. */
export async function removeCheckouts({ folder, request }: RunContext, keepWork: boolean): Promise<void> {
  const remove = (dir: string, ...paths: string[]) => exclusive(dir, () => removeAll(stateDirOf(dir), ...paths));
  const inWork = keepWork ? request.settings.copy.map((path) => join(folder.work, path)) : [folder.work, folder.stores];
  const removals = [remove(folder.gates, folder.gates), remove(folder.work, ...inWork)];
  await Promise.allSettled(removals);
  await Promise.all(removals);
}
