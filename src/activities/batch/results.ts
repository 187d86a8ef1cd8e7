import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { type IssueView, summaryOf } from '../../domain/loop/view.js';
import type { Membership } from '../../domain/run/request.js';
import { isOpen } from '../../domain/run/result.js';
import { describeRun, type RunRecord } from '../../runs/records.js';
import { appendResultRow } from '../../runs/results.js';
import type { RunContext } from '../run/context.js';

const AFTER_OUTAGE_MS = 500;
const BATCH_POLL_MS = 2000;

/** Waits for a batch's end. A long poll would not do: it may go on to wait for a later batch that has taken the id. */
export async function awaitBatch(client: Client, { id, key }: Membership, signal: AbortSignal): Promise<void> {
  const isGoing = (record: RunRecord | null) => record?.open && record.view.key === key;
  while (await describeRun(client, id).then(isGoing, () => true)) await sleep(BATCH_POLL_MS, null, { signal });
}

/** Waits for a run's end through the server, which works for a joined run and after the batch continues as new. */
export async function awaitRun(
  client: Client,
  { request, cancelled }: RunContext,
  id: string,
): Promise<IssueView | null> {
  // The SDK adds a listener for each long poll.
  setMaxListeners(0, cancelled);
  for (;;) {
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
