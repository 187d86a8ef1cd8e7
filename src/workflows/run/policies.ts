import { proxyActivities, proxyLocalActivities, workflowInfo } from '@temporalio/workflow';
import type { Activities } from '../../activities/types.js';
import type { ClosingStep } from '../../domain/run/closing.js';
import { taskQueueOf } from '../../domain/run/protocol.js';
import { outlastErrors, outlastOutage } from './persist.js';

/** The longest that a run waits out rate limits for one call. */
export const LONGEST_RATE_LIMIT_MS = 24 * 60 * 60_000;
/** How long a host that could not take an issue is offered no other. */
export const PASSED_OVER_MS = 5 * 60_000;
/** A batch's waits for its children, neither of which may last for as long as a host is gone. */
export const LONGEST_OPENING = '10s';
export const LONGEST_STOP = '1m';

/** After an abort, how long a step that needs the forge is waited for, and the next once that was in vain. */
export const PATIENCE_WITH_FORGE = { first: '6s', again: '2s' } as const;

/** A batch that has money free answers a claim sooner than this. After that, the run shows that it waits. */
export const PROMPT_BATCH_ANSWER = '5s';
export const ASK_BATCH_AGAIN_MS = 5 * 60_000;
export const MOST_MERGE_TRIES = 10;
/** Each refused try adds this much to the wait that the next poll is worked out from. */
export const MERGE_BACKOFF_MS = 5000;
export const MOST_REBASES = 10;
/** After this many failures of its own in the merge train, a change waits for the front. */
export const MOST_DERAILMENTS = 2;
/** Polls of an accepted merge that is neither queued nor merged, before it is taken for dropped. */
export const MOST_BLANK_POLLS = 4;
/** While a person is awaited, the change is polled this much less often. */
export const PERSON_SLOWDOWN = 10;

/** Where continuing as new has a price, history may grow this much longer. */
export const PATIENCE_WITH_HISTORY = 4;
/** Continuing as new forgets the time lost to outages. Less than this is no reason to put it off. */
export const NOTABLE_OUTAGE_MS = 60_000;

const LONGEST_HISTORY = 1000;
/** The many attempts are for crashes and a full disk. After any other failure, `persist.ts` decides. */
const RETRY = { initialInterval: '500ms', maximumInterval: '3s', maximumAttempts: 500 } as const;
const JOB = {
  startToCloseTimeout: '30 days',
  heartbeatTimeout: '6s',
  cancellationType: 'TRY_CANCEL',
  retry: RETRY,
} as const;

/** The same activities, each taken through `persist`. */
function persisting(proxy: Activities, persist: (step: () => Promise<unknown>) => Promise<unknown>): Activities {
  return new Proxy(proxy, {
    get:
      (_, name) =>
      (...input: unknown[]) =>
        persist(() => Reflect.get(proxy, name)(...input)),
  });
}

const patient = (proxy: Activities) => persisting(proxy, (step) => outlastOutage(() => outlastErrors(step)));

/**
 * Activities, with the summary that the Web UI shows. Jobs keep their own deadlines, so the timeout that
 * matters is the heartbeat's: it is how soon a dead worker's step is taken up again.
 */
export function activities(summary: string): Activities {
  return patient(proxyActivities<Activities>({ summary, ...JOB }));
}

/** For a step that must not be repeated blindly after an outage, which its caller therefore waits out. */
export function impatientActivities(summary: string): Activities {
  return persisting(proxyActivities<Activities>({ summary, ...JOB }), outlastErrors);
}

/** Another host's activities. `patience` is how long it has to take a step up. */
export function activitiesOn(host: string, summary: string, patience: 'briefly' | 'for a while'): Activities {
  const scheduleToStartTimeout = patience === 'briefly' ? '20s' : '30m';
  return patient(
    proxyActivities<Activities>({ summary, ...JOB, taskQueue: taskQueueOf(host), scheduleToStartTimeout }),
  );
}

/**
 * For short steps with no job, at a quarter of the cost. Their results reach history only with the next
 * ordinary activity, so after a crash all since the last one run again.
 */
export function quickActivities(summary: string): Activities {
  return patient(proxyLocalActivities<Activities>({ summary, startToCloseTimeout: '10m', retry: RETRY }));
}

/** A run is not closed on the strength of steps that history may yet lose, so its result is recorded by an ordinary one. */
export function closingActivities(step: ClosingStep): Activities {
  return step === 'record the result' || step === 'tell the webhook' ? activities(step) : quickActivities(step);
}

/** `times` is for a moment at which continuing as new has a price. */
export function historyIsLong(times = 1): boolean {
  const { historyLength, continueAsNewSuggested } = workflowInfo();
  return continueAsNewSuggested || historyLength > times * LONGEST_HISTORY;
}
