import type { Client } from '@temporalio/client';

const ACTIVITY_QUEUE = 2;
/** A poll lasts a minute, and the server remembers a poller for much longer. */
const SILENT_AFTER_S = 90;

/** The hosts whose `autoresearch worker` polls the pool. Where the server will not say, the batch stays at home. */
export async function listHosts(client: Client, pool: string): Promise<string[]> {
  const request = { namespace: client.options.namespace, taskQueue: { name: pool }, taskQueueType: ACTIVITY_QUEUE };
  const described = await client.workflowService.describeTaskQueue(request).catch(() => null);
  const hosts = (described?.pollers ?? [])
    .filter(({ lastAccessTime }) => Date.now() / 1000 - Number(lastAccessTime?.seconds) < SILENT_AFTER_S)
    .flatMap(({ identity }) => identity?.split('@')[1] ?? []);
  return [...new Set(hosts)].sort();
}
