import { activities } from '../run/policies.js';

/** What a schedule starts. Each batch needs a request of its own, signed and with the config read anew. */
export function ScheduledBatchWorkflow(id: string, signature: string): Promise<string> {
  return activities('start the batch').startScheduledBatch(id, signature);
}
