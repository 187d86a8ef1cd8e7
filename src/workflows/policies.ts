import { proxyActivities, proxyLocalActivities, workflowInfo } from '@temporalio/workflow';
import type { Activities } from '../activities/types.js';
import { taskQueueOf } from '../domain/protocol.js';

/** The longest that a run waits out rate limits for one call. */
export const LONGEST_RATE_LIMIT_MS = 24 * 60 * 60_000;
const LONGEST_HISTORY = 1000;
/** The many attempts are for crashes and outages; an activity gives up on an error of its own much sooner. */
const RETRY = { initialInterval: '500ms', maximumInterval: '3s', maximumAttempts: 500 } as const;
const JOB = {
  startToCloseTimeout: '30 days',
  heartbeatTimeout: '6s',
  cancellationType: 'TRY_CANCEL',
  retry: RETRY,
} as const;

/**
 * Activities, with the summary that the Web UI shows. Jobs keep their own deadlines, so the timeout that
 * matters is the heartbeat's: it is how soon a dead worker's step is taken up again.
 */
export function activities(summary: string): Activities {
  return proxyActivities<Activities>({ summary, ...JOB });
}

/** Another host's activities. `patience` is how long it has to take a step up. */
export function activitiesOn(host: string, summary: string, patience: 'briefly' | 'for a while'): Activities {
  const scheduleToStartTimeout = patience === 'briefly' ? '20s' : '30m';
  return proxyActivities<Activities>({ summary, ...JOB, taskQueue: taskQueueOf(host), scheduleToStartTimeout });
}

/**
 * For short steps with no job, at a quarter of the cost. Their results reach history only with the next
 * ordinary activity, so after a crash all since the last one run again.
 */
export function quickActivities(summary: string): Activities {
  return proxyLocalActivities<Activities>({ summary, startToCloseTimeout: '10m', retry: RETRY });
}

export function historyIsLong(): boolean {
  const { historyLength, continueAsNewSuggested } = workflowInfo();
  return continueAsNewSuggested || historyLength > LONGEST_HISTORY;
}
