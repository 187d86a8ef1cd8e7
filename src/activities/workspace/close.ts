import { lstatSync, mkdtempSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { moveBranch } from '../../adapters/git/branches.js';
import { closeJobs } from '../../adapters/jobs/index.js';
import { folderOf, upFrom } from '../../domain/text/folders.js';
import { stateDirOf } from '../../runs/checkouts.js';
import { attemptAll } from '../../system/attempt-all.js';
import { exclusive } from '../../system/exclusive.js';
import { removeAll } from '../../system/remove.js';
import type { RunContext } from '../run/context.js';
import { keptRef } from './prepare.js';

const LONGEST_REMOVAL_MS = 250;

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

/** A job may have put a link to the user's own folder on the way. */
function isInside(dir: string, path: string): boolean {
  return upFrom(folderOf(path))
    .toReversed()
    .every((folder) => lstatSync(join(dir, folder), { throwIfNoEntry: false })?.isDirectory());
}

/** Removing a large checkout takes longer than making it, so the run's end does not wait that out. */
async function discard({ folder }: RunContext, paths: string[]): Promise<void> {
  const bin = mkdtempSync(join(folder.dir, 'removed-'));
  for (const path of paths.filter((each) => lstatSync(each, { throwIfNoEntry: false })))
    renameSync(path, join(bin, basename(path)));
  await Promise.race([removeAll(bin), sleep(LONGEST_REMOVAL_MS, null, { ref: false })]);
}

/** The agents' checkout is kept for a look if `keepWork` is set, but without the `copy` files, which hold secrets. */
export function removeCheckouts(context: RunContext, keepWork: boolean): Promise<void> {
  const { folder, request } = context;
  const checkouts = [folder.work, folder.gates];
  const copies = checkouts.flatMap((dir) =>
    request.settings.copy.flatMap((path) => (isInside(dir, path) ? join(dir, path) : [])),
  );
  const rest = [folder.gates, ...checkouts.map(stateDirOf), ...(keepWork ? [] : [folder.work, folder.stores])];
  const remove = () => attemptAll([() => removeAll(...copies, folder.leftOut), () => discard(context, rest)]);
  return exclusive(folder.gates, () => exclusive(folder.work, remove));
}
