import type { Client } from '@temporalio/client';
import { age } from '../config/values.js';
import { UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';

/** How long the service may be idle before it stops. */
export function idleLimitMs(env: Environment): number {
  const text = env.AUTORESEARCH_IDLE_STOP || '30m';
  if (text === 'never') return Number.POSITIVE_INFINITY;
  const limit = age.safeParse(text).data;
  if (limit && limit >= 1000) return limit;
  throw new UserError({
    cause: `AUTORESEARCH_IDLE_STOP is "${text}", which is not a duration of a second or more.`,
    fix: 'Give one with a unit, such as 90s, 30m or 2h, or "never".',
  });
}

/** Whether a workflow is open, on `taskQueue` if one is given, or a schedule may start one. */
export async function hasWork(client: Client, taskQueue: string | null): Promise<boolean> {
  const query = `ExecutionStatus = 'Running'${taskQueue ? ` AND TaskQueue = '${taskQueue}'` : ''}`;
  return client.withDeadline(Date.now() + 5000, async () => {
    for await (const _ of client.workflow.list({ query, pageSize: 1 })) return true;
    for await (const _ of client.schedule.list()) return true;
    return false;
  });
}
