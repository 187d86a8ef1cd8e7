import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { type IssueView, summaryOf } from '../../domain/loop/view.js';
import { isOpen } from '../../domain/run/result.js';
import { describeRun, type RunRecord } from '../../runs/records.js';
import { appendResultRow } from '../../runs/results.js';
import type { RunContext } from '../run/context.js';

const AFTER_OUTAGE_MS = 500;

/** Waits for a run's end through the server, which works for a joined run and after the batch continues as new. */
export async function awaitRun(
  client: Client,
  { request, cancelled }: RunContext,
  id: string,
): Promise<IssueView | null> {
  // The SDK adds a listener for each long poll.
  setMaxListeners(0, cancelled);
  // A run that waits for its batch does not mean a later batch with the same id.
  const isSuccessor = (record: RunRecord | null) => record?.view.key !== request.batch?.key;
  for (;;) {
    if (id === request.batch?.id && (await describeRun(client, id).then(isSuccessor, () => false))) return null;
    // A terminated run and a server outage both reject; the record tells them apart.
    await client.withAbortSignal(cancelled, () => client.workflow.getHandle(id).result()).catch(() => {});
    const record = await describeRun(client, id).catch(() => ({ open: true }) as const);
    if (record?.open) {
      await sleep(AFTER_OUTAGE_MS, null, { signal: cancelled });
      continue;
    }
    if (record?.view.kind !== 'issue') return null;
    const { view, endedAt } = record;
    // Another host has written its row in a clone, where the project's owner would never see it.
    if (view.host !== request.host && !isOpen(view.status)) {
      appendResultRow(request.project.dir, summaryOf(view, view.status, (endedAt ?? new Date()).toISOString()));
    }
    return view;
  }
}
