// Takes a failed step again. The counts and waits are in history, so a restart of the worker resets none.
import { ApplicationFailure, CancelledFailure, condition, sleep } from '@temporalio/workflow';
import type { RunRequest } from '../../domain/run/request.js';
import {
  askedMsIn,
  LONGEST_OUTAGE_MS,
  pauseAfterErrorMs,
  pauseInOutageMs,
  UNEXPECTED,
} from '../../domain/run/setbacks.js';
import type { RunState } from '../../domain/state/run.js';
import type { RunEvent } from '../../domain/state/run-events.js';
import { duration } from '../../domain/text/text.js';
import { failureIn } from './ending.js';

interface Witness {
  readonly request: RunRequest;
  readonly state: RunState;
  apply(event: RunEvent): void;
  log(text: string): void;
}

/** A fault that is over sooner than this is not worth a line. */
const WORTH_SHOWING_MS = 2000;
const USUAL_PAUSE_MS = 1000;

interface Outages {
  /** Null until the run has passed its signature check. */
  witness: Witness | null;
  /** One has lasted too long, so no other is waited out. */
  hasGivenUp: boolean;
  lostMs: number;
  /** How many steps are shown as waiting for one to end. */
  stepsWaiting: number;
  showAsBefore(): void;
}

// Activity proxies have no run to keep this in. Temporal gives each workflow its own copy of a module's variables.
const outages: Outages = { witness: null, hasGivenUp: false, lostMs: 0, stepsWaiting: 0, showAsBefore() {} };

/** Has this run show the outages that its steps wait out, and end the wait when it is aborted. */
export function witnessOutages(witness: Witness): void {
  outages.witness = witness;
}

/** How long this execution has waited for outages. CI stands still in one too, so its time limits leave this out. */
export const timeLostMs = () => outages.lostMs;

/** Of several steps that wait at once, as in a batch, the first is shown until the last goes on. */
function show(cause: string): void {
  const shownBy = outages.witness;
  if (outages.stepsWaiting++ > 0 || !shownBy || shownBy.state.view.status === 'paused') return;
  const before = shownBy.state.view;
  const reason = `the end of an outage, for up to ${duration(LONGEST_OUTAGE_MS)}. ${cause}`;
  shownBy.apply({ type: 'status-changed', status: 'waiting', reason });
  shownBy.log(`Waiting: ${reason}`);
  outages.showAsBefore = () => {
    if (shownBy.state.view.reason !== reason) return;
    const status = before.status === 'waiting' ? 'waiting' : 'running';
    shownBy.apply({ type: 'status-changed', status, reason: before.reason });
    if (!outages.hasGivenUp && !shownBy.state.aborted) shownBy.log('The outage is over.');
  };
}

function tooLong({ message, type }: ApplicationFailure): ApplicationFailure {
  outages.hasGivenUp = true;
  const advice = `A run waits ${duration(LONGEST_OUTAGE_MS)} for a service, and no longer. Go on with -c when it answers.`;
  return ApplicationFailure.nonRetryable(`${message} ${advice}`, type);
}

/** Takes `step` until it meets no outage. Once one has lasted too long, the run's closing steps wait for no other. */
export async function outlastOutage<T>(step: () => Promise<T>): Promise<T> {
  let since: number | null = null;
  let isShown = false;
  let isLastTry = false;
  try {
    for (;;) {
      const [begun, lostBefore] = [Date.now(), outages.lostMs];
      try {
        return await step();
      } catch (error) {
        const outage = failureIn(error);
        const askedMs = askedMsIn(outage?.type);
        if (!outage || askedMs === null || outages.hasGivenUp) throw error;
        if (isLastTry) throw new CancelledFailure(outage.message);
        since ??= Date.now();
        const lastedMs = Date.now() - since;
        const shortestMs = outages.witness?.request.settings.timeouts.retryMs ?? USUAL_PAUSE_MS;
        const pauseMs = pauseInOutageMs(lastedMs, askedMs, shortestMs);
        if (pauseMs === null) throw tooLong(outage);
        if (!isShown && lastedMs + pauseMs >= WORTH_SHOWING_MS) {
          isShown = true;
          show(outage.message);
        }
        // A step that an abort may not cut short gets one more try, in case only a reply was lost.
        isLastTry = await condition(() => outages.witness?.state.aborted === true, pauseMs);
        outages.lostMs = lostBefore + Date.now() - begun;
      }
    }
  } finally {
    if (isShown && --outages.stepsWaiting === 0) outages.showAsBefore();
  }
}

/** Takes `step` again after an unexpected error, a few times. */
export async function outlastErrors<T>(step: () => Promise<T>): Promise<T> {
  for (let errors = 1; ; errors++) {
    try {
      return await step();
    } catch (error) {
      const pauseMs = failureIn(error)?.type === UNEXPECTED ? pauseAfterErrorMs(errors) : null;
      if (pauseMs === null) throw error;
      await sleep(pauseMs);
    }
  }
}
