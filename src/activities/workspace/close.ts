import { lstatSync, mkdtempSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { closeJobs } from '../../adapters/jobs/index.js';
import { messageOf } from '../../domain/text/problems.js';
import { shelfOf, stateDirOf } from '../../runs/checkouts.js';
import { lanesOf } from '../../runs/folder.js';
import { savedRefs } from '../../runs/refs.js';
import { attemptAll } from '../../system/attempt-all.js';
import { exclusive } from '../../system/exclusive.js';
import { hasRealParents } from '../../system/links.js';
import { removeAll } from '../../system/remove.js';
import type { RunContext } from '../run/context.js';
import { hasLostProject } from '../run/project.js';
import { scratchOf } from '../run/scratch.js';
import { keptRef, moveRunBranch } from './prepare.js';

const LONGEST_REMOVAL_MS = 100;
/** That of about 10,000 files. */
const LARGE_INDEX_BYTES = 2 ** 20;
const AFTER_THE_END_MS = 1000;

/** Ends the run's processes, and points its branch at the work to keep. Returns a note, with what `first` has to say. */
export async function settleBranch(
  context: RunContext,
  branch: string | null,
  commit: string | null,
  first: () => Promise<string | null> = async () => null,
): Promise<string | null> {
  const { folder, repository, request } = context;
  const notes: (string | null)[] = [];
  const settle = async () => {
    if (!branch || !commit || (await hasLostProject(context))) return;
    notes.push(await first().catch((error: unknown) => `Could not keep the last edits: ${messageOf(error)}`));
    if (!(await moveRunBranch(context, branch, commit, { [keptRef(context, 'best')]: commit })))
      notes.push(`${branch} was checked out, so it was not moved to ${commit}.`);
    const saved = await savedRefs(repository, request.key);
    if (saved.length > 0)
      notes.push(`Commits that were on the branch, and are not in the result, are kept as ${saved.join(', ')}.`);
  };
  await attemptAll([() => closeJobs(folder.jobs), () => exclusive(folder.work, settle)]);
  return notes.filter(Boolean).join(' ') || null;
}

/** Removing a large checkout takes longer than making it, and holds up the server's writes. So that follows the run's end. */
async function discard({ folder }: RunContext, paths: string[]): Promise<void> {
  const index = lstatSync(join(stateDirOf(folder.gates), 'index'), { throwIfNoEntry: false });
  const bin = mkdtempSync(join(folder.dir, 'removed-'));
  for (const path of paths.filter((each) => lstatSync(each, { throwIfNoEntry: false })))
    renameSync(path, join(bin, basename(path)));
  // What a failure leaves is `clean`'s to remove.
  if (index && index.size > LARGE_INDEX_BYTES) setTimeout(() => removeAll(bin).catch(() => {}), AFTER_THE_END_MS);
  else await Promise.race([removeAll(bin), sleep(LONGEST_REMOVAL_MS, null, { ref: false })]);
}

/** The agents' first checkout is kept for a look if `keepWork` is set, but without the `copy` files, which hold secrets. */
export function removeCheckouts(context: RunContext, keepWork: boolean): Promise<void> {
  const { folder, request } = context;
  const works = lanesOf(folder).map(({ work }) => work);
  const checkouts = [...works, folder.gates];
  const copies = checkouts.flatMap((dir) =>
    request.settings.copy.flatMap((path) => (hasRealParents(dir, path) ? join(dir, path) : [])),
  );
  const rest = [
    ...checkouts.slice(1),
    ...checkouts.map(stateDirOf),
    shelfOf(folder.gates),
    folder.checks,
    ...(keepWork ? [] : [folder.work, folder.stores, folder.shown]),
  ];
  const remove = () =>
    attemptAll([
      () => removeAll(...copies, folder.leftOut, folder.aside, scratchOf(context)),
      () => discard(context, rest),
    ]);
  return checkouts.reduce((inner, dir) => () => exclusive(dir, inner), remove)();
}
