import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { closeJobs } from '../adapters/jobs/index.js';
import { closingStepsOf } from '../domain/run/closing.js';
import { isOpen } from '../domain/run/result.js';
import { type OpenRun, openRunKeys, runFolder } from '../runs/folder.js';
import { describeRun } from '../runs/records.js';
import { attemptAll } from '../system/attempt-all.js';
import { isDiskFull } from '../system/disk.js';
import { readRecord, removeTemporaries } from '../system/files.js';
import { type ClosingContext, closeRun } from './close.js';
import { type Dependencies, loadContext } from './run/context.js';

/** A client records its run just before it starts the workflow. */
const START_GRACE_MS = 120_000;

async function sweepRun({ home, client }: Dependencies, key: string): Promise<void> {
  const folder = runFolder(home, key);
  const open = readRecord<OpenRun>(folder.open);
  if (!open) return;
  const record = await describeRun(client, open.id);
  const view = record?.view.key === key ? record.view : null;
  if (view ? record?.open : Date.now() - open.openedAt < START_GRACE_MS) return;
  if (!view && open.batch && (await describeRun(client, open.batch))?.open) return;
  const context: ClosingContext | null = loadContext(home, key, new AbortController().signal);
  if (!context || !view || isOpen(view.status)) {
    return attemptAll([() => closeJobs(folder.jobs), () => rmSync(folder.open, { force: true })]);
  }
  const ended = { ...view, status: view.status };
  let isFull = false;
  const steps = closingStepsOf(view, context.request).map((step) => async () => {
    // The run stays open, so that a later sweep that finds room can write its result.
    if (isFull && step === 'delete its environment') return;
    await closeRun(client, context, step, ended, record?.carry ?? null).catch((error) => {
      isFull ||= isDiskFull(error);
      throw error;
    });
  });
  await attemptAll(steps);
}

/** A terminated workflow takes no closing steps, so they are taken here. */
export async function sweep(dependencies: Dependencies): Promise<void> {
  // A client that was killed while it recorded its run leaves its environment in one.
  removeTemporaries(join(dependencies.home.dir, 'open'));
  const results = await Promise.allSettled(openRunKeys(dependencies.home).map((key) => sweepRun(dependencies, key)));
  const failure = results.find((result) => result.status === 'rejected');
  if (failure) throw failure.reason;
}
