import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDiskFull } from '../adapters/disk.js';
import { readRecord, removeTemporaries } from '../adapters/files.js';
import { closeJobs } from '../adapters/jobs/index.js';
import { type OpenRun, openRunKeys, runFolder } from '../adapters/run-folder.js';
import { describeRun } from '../client/runs.js';
import type { ExperimentRequest } from '../domain/experiment/lab.js';
import { SIGNALS } from '../domain/protocol.js';
import type { IssueRequest } from '../domain/request.js';
import { isOpen } from '../domain/result.js';
import { newsOf, summaryOf, type View } from '../domain/view.js';
import { settleRun } from './close.js';
import { type Dependencies, loadContext } from './context.js';
import { closeExperiment } from './experiment/record.js';
import { closeIssueRun, reportToIssue } from './issue/tracking.js';
import { notify } from './notify.js';
import { closePrd } from './prd.js';

/** A client records its run just before it starts the workflow. */
const START_GRACE_MS = 120_000;

/** Takes the last steps that the workflow never took. */
async function closeCutShort({ home, client }: Dependencies, view: View): Promise<void> {
  // The view's kind says which of these the run's folder holds.
  const context = loadContext<IssueRequest & ExperimentRequest>(home, view.key, new AbortController().signal);
  if (!context || isOpen(view.status)) return;
  await notify(context, 'end', newsOf(view));
  switch (view.kind) {
    case 'batch': {
      const children = view.active.filter(({ isChild }) => isChild);
      await Promise.allSettled(children.map(({ run }) => client.workflow.getHandle(run).signal(SIGNALS.abort)));
      return;
    }
    case 'prd':
      return closePrd(context);
    case 'experiment':
      return closeExperiment(context, view);
    case 'issue': {
      const summary = summaryOf(view, view.status, new Date().toISOString());
      await settleRun(context, view);
      await reportToIssue(context, summary).finally(() => closeIssueRun(context, summary));
    }
  }
}

async function sweepRun({ home, client }: Dependencies, key: string): Promise<void> {
  const folder = runFolder(home, key);
  const open = readRecord<OpenRun>(folder.open);
  if (!open) return;
  const record = await describeRun(client, open.id);
  const view = record?.view.key === key ? record.view : null;
  if (view ? record?.open : Date.now() - open.openedAt < START_GRACE_MS) return;
  if (!view && open.batch && (await describeRun(client, open.batch))?.open) return;
  let isOver = true;
  try {
    await closeJobs(folder.jobs);
    if (view) await closeCutShort({ home, client }, view);
  } catch (error) {
    // Its result is still to be written, by a later sweep that finds room.
    isOver = !isDiskFull(error);
    throw error;
  } finally {
    if (isOver) rmSync(folder.open, { force: true });
  }
}

/** A terminated workflow runs no last step. This ends its jobs and closes its run in the same way. */
export async function sweep(dependencies: Dependencies): Promise<void> {
  // A client that was killed while it recorded its run leaves its environment in one.
  removeTemporaries(join(dependencies.home.dir, 'open'));
  const results = await Promise.allSettled(openRunKeys(dependencies.home).map((key) => sweepRun(dependencies, key)));
  const failure = results.find((result) => result.status === 'rejected');
  if (failure) throw failure.reason;
}
