import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { closeJobs } from '../adapters/jobs/index.js';
import type { ExperimentRequest } from '../domain/experiment/lab.js';
import { newsOf, type View } from '../domain/journal/view.js';
import type { IssueRequest } from '../domain/loop/request.js';
import { summaryOf } from '../domain/loop/view.js';
import { SIGNALS } from '../domain/run/protocol.js';
import { isOpen } from '../domain/run/result.js';
import { type OpenRun, openRunKeys, runFolder } from '../runs/folder.js';
import { describeRun } from '../runs/records.js';
import { isDiskFull } from '../system/disk.js';
import { readRecord, removeTemporaries } from '../system/files.js';
import { closeExperiment } from './experiment/record.js';
import { closeIssueRun, reportToIssue } from './issue/tracking.js';
import { closePrd } from './prd/answer.js';
import { type Dependencies, loadContext } from './run/context.js';
import { notify } from './run/notify.js';
import { settleRun } from './workspace/close.js';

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
