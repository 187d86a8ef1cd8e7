import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Attempt } from '../../domain/run/call.js';
import { noteSetUpFiles, stateDirOf } from '../../runs/checkouts.js';
import { folderOfLane } from '../../runs/folder.js';
import { exclusive } from '../../system/exclusive.js';
import { checkoutAt, projectIn, workspaceOf } from '../run/context.js';
import { ensureSetUp, giveCopies } from '../workspace/checkouts.js';
import type { ExperimentContext } from './context.js';

/** Gives `work` a context in which the agents' checkout is that of the call's lane. No other call uses it meanwhile. */
export function inLane<T>(
  context: ExperimentContext,
  { lane = 0 }: Attempt,
  work: (context: ExperimentContext) => Promise<T>,
): Promise<T> {
  const own = { ...context, folder: folderOfLane(context.folder, lane) };
  return exclusive(own.folder.work, () => work(own));
}

/** Sets a lane up for an agent that edits, as the first was when the run began. A set-up that fails is the agent's to mend. */
export async function setUpLane(context: ExperimentContext, { lane, step, from }: Attempt): Promise<void> {
  const { folder } = context;
  const marker = join(stateDirOf(folder.work), 'opened');
  if (!lane || existsSync(marker)) return;
  const checkout = checkoutAt(context, folder.work);
  if (checkout.commit !== from) await checkout.reset(from, { branch: workspaceOf(context).branch });
  await giveCopies(context, folder.work);
  await ensureSetUp(context, folder.work, projectIn(context, folder.work), step);
  await noteSetUpFiles(folder, checkout);
  writeFileSync(marker, '');
}
