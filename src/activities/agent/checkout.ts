import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isAgentConfig } from '../../domain/evidence/exam/protected.js';
import type { Attempt } from '../../domain/run/call.js';
import { upFrom } from '../../domain/text/folders.js';
import { isCopy } from '../../project/copies.js';
import { setUpFiles } from '../../runs/checkouts.js';
import { exclusive } from '../../system/exclusive.js';
import { writeAtomically } from '../../system/files.js';
import { removeAll } from '../../system/remove.js';
import { checkoutAt, type RunContext, workspaceOf } from '../run/context.js';
import { restoreSetUp } from '../workspace/checkouts.js';
import { hiddenAt } from '../workspace/hidden.js';

/** What package managers and compilers keep, which no reviewer takes for the work. */
const CACHE = /(^|\/)(node_modules|\.venv|\.gradle|\.yarn|target)(\/|$)/;

/** In a large tree a reset takes time, so it is done while the gates run. The next call does it again if it fails. */
export async function resetAhead(context: RunContext, commit: string): Promise<void> {
  const { work } = context.folder;
  const reset = () => checkoutAt(context, work).reset(commit, { branch: workspaceOf(context).branch });
  await exclusive(work, reset).catch(() => {});
}

/** Brings the agents' checkout to the commit that a call starts from, with a repository that no earlier call has touched, and with the files of `edits`. */
export async function readyAgentsCheckout(
  context: RunContext,
  { from, role, step, agent }: Attempt,
  branch: string | null,
  edits?: string | null,
) {
  const { folder, request } = context;
  const checkout = checkoutAt(context, folder.work);
  const isFresh = checkout.isUntouched && !existsSync(folder.call);
  await checkout.reset(from, { branch });
  await checkout.handOver();
  if (edits) await checkout.stage(edits);
  writeAtomically(folder.call, JSON.stringify({ step, agent, role, from }));
  if (!isFresh) await restoreSetUp(context, step);
  // Set-up may make a hidden file, which git ignores.
  await removeAll(...(await hiddenAt(context, folder.work)).map((path) => join(folder.work, path)));
  if (isFresh) return;
  const fromSetUp = new Set(setUpFiles(folder));
  // Ignored files are in no diff. One agent could leave instructions there, or code that seems to be part of the change.
  const isUnwanted = (path: string) =>
    isAgentConfig(path) || (role === 'review' && !fromSetUp.has(path) && !CACHE.test(path));
  const ignored = await checkout.ignored();
  // git also lists a folder in which each file is ignored.
  const holdWanted = new Set(ignored.filter((path) => !isUnwanted(path)).flatMap(upFrom));
  const unwanted = ignored.filter((path) => !holdWanted.has(path) && !isCopy(path, request.settings.copy));
  await removeAll(...unwanted.map((path) => join(folder.work, path)));
}
